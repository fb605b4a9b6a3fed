"""Read tables as people hold them, a block of rows at a time."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..inputs import Array, as_numbers, refuse

BLOCK = 1536  # Rows. So many make each NumPy call worth its overhead.


def column_names(table: Any) -> tuple[str, ...] | None:
    """Of a DataFrame or a pyarrow Table. None for a list or an array."""
    found = getattr(table, "column_names", None) or getattr(table, "columns", None)
    return None if found is None else tuple(map(str, found))


def as_array(table: Any, name: str) -> NDArray[Any]:
    """Real numbers, not copied if they are in an array already."""
    if hasattr(table, "toarray"):
        raise ValueError(f"{name} is sparse, and must be dense: pass {name}.toarray()")
    if columns := column_names(table):
        types = table.schema.types if hasattr(table, "column_names") else table.dtypes
        for column, kind in zip(columns, types, strict=True):
            if str(kind).lower().startswith(("categor", "dictionary", "enum")):
                raise ValueError(
                    f"{name}'s column {column!r} holds categories, not amounts: make "
                    "dummies of it, as with pandas.get_dummies"
                )
        if all(isinstance(kind, np.dtype) and kind.kind in "biuf" for kind in types):
            return np.asarray(table, np.result_type(*set(types)))  # Not Python objects.
    return as_numbers(table, name)


def as_table(X: Any) -> NDArray[Any]:
    table = as_array(X, "X")
    if table.ndim != 2 or not table.shape[1]:
        raise ValueError(f"X must have shape (rows, columns); found {table.shape}")
    return table


def as_column(values: Any, name: str, X: Any, default: float = np.nan) -> NDArray[Any]:
    """A finite number for each row of X. If there is a default, one number will do."""
    if values is None and not np.isnan(default):
        return np.broadcast_to(default, len(X))
    column, N = as_numbers(values, name), len(X)
    if column.shape not in [(N,), (N, 1)] and (column.ndim or np.isnan(default)):
        raise ValueError(f"{name} must have shape ({N},) or ({N}, 1); found {column.shape}")
    require_aligned(X, values, name)
    refuse(~np.isfinite(column), column, f"{name} must be finite")
    return column.reshape(N) if column.ndim else np.broadcast_to(column, N)


def as_counts(column: NDArray[Any], name: str) -> NDArray[Any]:
    refuse(
        (column < 0) | (column % 1 != 0), column, f"{name} must hold counts: 0, 1, 2, ..."
    )
    return column


def require_aligned(X: Any, y: Any, name: str) -> None:
    """Rows pair up by position, which is ambiguous if pandas would pair them otherwise."""
    if hasattr(X, "iloc") and hasattr(y, "iloc") and not X.index.equals(y.index):
        raise ValueError(
            f"X and {name} have different indexes: align them, or pass {name}.to_numpy() "
            "to pair their rows by position"
        )


def require_finite_rows(X: NDArray[Any], name: str) -> None:
    for rows, block in blocks(X):
        rule = f"{name} must be finite, and under 1e90"
        refuse(~(abs(block) < 1e90), block, rule, rows.start)


def matching(found: Sequence[str], names: Sequence[str] | None, name: str) -> Any:
    """The index that puts labelled entries in the order of ``names``."""
    unlabelled = [*found] == [str(at) for at in range(len(found))]
    if names and [*found] != [*names] and sorted(found) == sorted(set(names)):
        place = {label: at for at, label in enumerate(found)}
        return [place[label] for label in names]
    if names and [*found] != [*names] and not unlabelled:
        raise ValueError(f"{name} must have the labels {[*names]}; found {[*found]}")
    return slice(None)


def blocks(X: NDArray[Any], most: int = BLOCK) -> Iterator[tuple[slice, Array]]:
    """Rows in float64, few enough at a time to take little memory."""
    size = min(max(2**21 // (X[:1].size or 1), 8), most)
    for start in range(0, len(X), size):
        rows = slice(start, start + size)
        yield rows, X[rows].astype(float, copy=False)
