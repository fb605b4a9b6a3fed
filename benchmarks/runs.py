"""A run of the search or of the timings, from the plan to the result file."""

import datetime
import os
import platform
import re
import time
from importlib.metadata import version
from pathlib import Path

import pandas as pd

import svi_ref

from . import GAP, PLAN, RESULTS, SEEDS, files, methods, others, verdicts
from .fresh import first_answer
from .methods.ours import WAYS
from .problems import GROUP_OF, load
from .race import race, summary
from .search import search
from .yardstick import Yardstick, best_width

FRESH = ["pima-z", "student-t"]  # Timed in new processes too. Every peer arrives on these.
SHOWN = ["seconds", "evals", "arrived", "worst_gap"]
PACKAGES = ["numpy", "scipy", "gsmvi", "blackjax", "optax", "numpyro", "jax", "pymc"]
PACKAGES += ["pytensor", "scikit-learn"]


def tune(names, peers):
    plan = files.read(PLAN)
    for name in names:
        entry = plan.setdefault(name, {"prior_sd": None, "peers": {}})
        model = load(name, entry["prior_sd"])
        if model.prior_sd is None:
            model.prior_sd = entry["prior_sd"] = best_width(model)
        for peer in search(model, entry["peers"], peers):
            files.write(PLAN, plan)
            found = files.rounded(entry["peers"][peer])
            print(f"{name}, {peer}, after {time.process_time():.0f} s: {found}", flush=True)


def measure(names, original):
    start, problems = time.monotonic(), {}
    for name in [name for name in names or GROUP_OF if name != "others"]:
        problems[name] = problem = measure_problem(name)
        print(f"{name}, after {time.monotonic() - start:.0f} s", flush=True)
        if problem["group"] != "held out":  # To see those at every run is to tune on them.
            print(pd.DataFrame(problem["ours"] | problem["peers"]).T[SHOWN])
    print(*verdicts.mean_lines(problems), sep="\n")
    if not names or "others" in names:
        print(files.lines(rest := files.rounded(others.measure(original))))
    if not names:
        grids = {name: axes(methods.load(name).GRID) for name in methods.PEERS}
        results = {"conditions": conditions(start), "grids": grids, "problems": problems}
        files.write(RESULTS, results | {"others": rest})


def measure_problem(name):
    entry, found = files.read(PLAN)[name], {"ours": {}, "peers": {}}
    model = load(name, entry["prior_sd"])
    ours = {way: {"settings": {"way": way}} for way in (WAYS if model.family else ["fit"])}
    yardstick, plans = Yardstick(model), ours | entry["peers"]
    for method, laps in race(model, yardstick, plans).items():
        result, plan = summary(laps), plans[method]
        if name in FRESH and result["arrived"]:
            result["fresh"] = first_answer(model, yardstick, method, plan["settings"], laps)
        result |= {key: plan[key] for key in ["limit", "settings"] if method not in ours}
        found["ours" if method in ours else "peers"][method] = result
    facts = {"group": GROUP_OF[name], "N": len(model.X), "D": model.D}
    return facts | {"model": type(model).__name__, "prior_sd": entry["prior_sd"]} | found


def axes(grid):
    return {key: [*dict.fromkeys(settings[key] for settings in grid)] for key in grid[0]}


def conditions(start):
    import pytensor

    info = Path("/proc/cpuinfo")
    processor = info.exists() and re.search(r"model name\s*: (.*)", info.read_text())
    versions = {"Python": platform.python_version(), "svi_ref": svi_ref.__version__}
    return {
        "date": datetime.date.today().isoformat(),
        "minutes": (time.monotonic() - start) / 60,
        "processor": processor[1] if processor else platform.processor(),
        "cores": os.cpu_count(),
        "system": f"{platform.system()} {platform.machine()}",
        "pytensor_blas": bool(pytensor.config.blas__ldflags),
        "gap": GAP,
        "seeds": len(SEEDS),
        "versions": versions | {name: version(name) for name in PACKAGES},
    }
