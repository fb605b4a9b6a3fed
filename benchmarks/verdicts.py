"""Read results: who leads, and by how much. The speed page uses this too."""

import math
from statistics import geometric_mean

# The groups of problems that each geometric mean covers.
MEANS = {
    "core GLMs": ["core GLMs"],
    "GLMs": ["core GLMs", "more GLMs"],
    "not GLMs": ["not GLMs"],
}


def number(value):
    """In the file, null stands for never, or for a gap that is not finite."""
    return math.inf if value is None else value


def leader(problem, measure="seconds"):
    """The peer with the least of this measure, or None if none arrives."""
    found = {name: number(peer[measure]) for name, peer in problem["peers"].items()}
    return min(
        (name for name in found if found[name] < math.inf), key=found.get, default=None
    )


def ratio(problem, ours, measure="seconds"):
    """The fastest peer's figure over ours. It is 0 if most seeds of ours stopped short."""
    return problem["peers"][leader(problem)][measure] / number(
        problem["ours"][ours][measure]
    )


def contested(problems, groups):
    """The problems of these groups on which some peer arrives."""
    return {name: p for name, p in problems.items() if p["group"] in groups and leader(p)}


def mean_ratio(problems, ours, measure="seconds"):
    ratios = [ratio(problem, ours, measure) for problem in problems.values()]
    return geometric_mean(ratios) if all(ratios) else 0.0


def mean_lines(problems):
    for label, groups in MEANS.items():
        chosen = contested(problems, groups)
        for ours in next(iter(chosen.values()))["ours"] if chosen else []:
            speed, evals = (mean_ratio(chosen, ours, each) for each in ["seconds", "evals"])
            fewer = "" if "glm" in ours else f", peer's evaluations {evals:.2f}× ours"
            yield f"{len(chosen)} {label}, {ours}: {speed:.2f}× as fast{fewer}"
