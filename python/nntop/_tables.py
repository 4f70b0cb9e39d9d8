"""Arrays and data frames as the engine's columns, and its results as arrays and data frames."""

import datetime
import os
import sys
from collections import Counter
from collections.abc import Mapping
from decimal import Decimal
from numbers import Real
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._messages import InputError
from ._options import options, text

#: A file's path, a pandas or polars frame, a mapping from names to columns, or an array with a row for each example.
Data: TypeAlias = Any
#: A pandas or polars frame, or a dict of arrays.
Frame: TypeAlias = Any
#: The bytes of its doubles, or its texts.
Column: TypeAlias = bytes | list[str]

# Larger whole numbers, such as some IDs, would be rounded as doubles.
_LARGEST_EXACT = 2**53


def is_path(data: Data) -> bool:
    return isinstance(data, str | os.PathLike)


def library_of(data: Data) -> str | None:
    """`pandas` or `polars`, if the data is a frame or a series of theirs."""
    for name in ("pandas", "polars"):
        module = sys.modules.get(name)
        if module is not None and isinstance(data, module.DataFrame | module.Series):
            return name
    return None


def table(data: Data, name: str, reading: Mapping[str, Any]) -> _core.Table:
    """`name` is the argument's, for messages."""
    if is_path(data):
        return _core.Table.from_file(data).with_options(options(reading))
    names, arrays = split(data, name)
    columns = [column(array, name) for array in arrays]
    named = list(zip(names or [""] * len(columns), columns, strict=True))
    return _core.Table.from_columns(name, named).with_options(options(reading))


def split(data: Data, name: str) -> tuple[list[str] | None, list[NDArray[Any]]]:
    """The names of the columns, if they have any, and the columns."""
    library = library_of(data)
    if hasattr(data, "tocsr"):
        raise TypeError(f"sparse data is not supported; give `{name}.toarray()`")
    if library is not None and len(data.shape) == 2:
        names = list(data.columns)
        series = data.get_columns() if library == "polars" else [own for _, own in data.items()]
    elif isinstance(data, Mapping):
        names = list(data)
        series = list(data.values())
    elif getattr(getattr(data, "dtype", None), "names", None):
        names = list(data.dtype.names)
        series = [data[field] for field in names]
    else:
        return None, list(_matrix(data, name).T)
    return _checked_names(names, name), [array(own) for own in series]


def array(values: Any) -> NDArray[Any]:
    """Any column or matrix as an array that has lost nothing of its values."""
    library = library_of(values)
    if library == "pandas" and values.ndim == 1 and not isinstance(values.dtype, np.dtype):
        if getattr(values.dtype, "tz", None) is not None:
            # The hour on the clock is what seasons follow.
            return np.asarray(values.dt.tz_localize(None))
        return np.asarray(values.astype(object).where(values.notna(), None))
    if library == "polars" and len(values.shape) == 1:
        if getattr(values.dtype, "time_zone", None) is not None:
            return np.asarray(values.dt.replace_time_zone(None))
        if values.dtype.is_integer() and values.has_nulls():
            return np.array(values.to_list(), dtype=object)
    if isinstance(values, np.ma.MaskedArray):
        return np.where(np.ma.getmaskarray(values), np.array(None), values.data.astype(object))
    found = np.asarray(values)
    # NumPy turns a list's numbers into text if there is any text beside them.
    is_mixed_list = found.dtype.kind in "US" and isinstance(values, list | tuple)
    return np.array(values, dtype=object) if is_mixed_list else found


def column(values: NDArray[Any], name: str) -> Column:
    kind = values.dtype.kind
    if values.ndim != 1:
        raise InputError(f"each column of `{name}` must have one dimension, and one has the shape {values.shape}")
    refuse_complex(values, name)
    if kind == "f" or (kind in "iu" and np.abs(values.astype(np.float64)).max(initial=0) < _LARGEST_EXACT):
        return values.astype(np.float64, copy=False).tobytes()
    if kind == "m":
        return column(values / np.timedelta64(1, "s"), name)
    if kind == "M":
        return _dates(values)
    cells = values.tolist()
    if all(_is_double(cell) or cell is None for cell in cells):
        return np.array(cells, dtype=np.float64).tobytes()
    return [cell_text(cell) for cell in cells]


def refuse_complex(values: NDArray[Any], name: str) -> None:
    if values.dtype.kind == "c":
        raise InputError(f"Complex data not supported; give the real and imaginary parts of `{name}` as columns")


def cell_text(cell: object) -> str:
    """As a CSV file would hold it."""
    if isinstance(cell, str):
        return cell
    if is_missing(cell):
        return ""
    if isinstance(cell, bytes):
        return cell.decode()
    if isinstance(cell, datetime.timedelta):
        return text(cell.total_seconds())
    return text(cell)


def is_missing(cell: object) -> bool:
    pandas = sys.modules.get("pandas")
    if cell is None or (pandas is not None and (cell is pandas.NA or cell is pandas.NaT)):
        return True
    return isinstance(cell, float | np.floating) and bool(np.isnan(cell))


def arrays(columns: list[tuple[str, Column]]) -> list[tuple[str, NDArray[Any]]]:
    """The engine's results. A text that is missing is None."""
    return [
        (
            name,
            np.frombuffer(cells).copy() if isinstance(cells, bytes) else np.array([c or None for c in cells], object),
        )
        for name, cells in columns
    ]


def frame(columns: list[tuple[str, Column]], library: str | None, index: object = None) -> Frame:
    """The engine's results, as a frame of this library, or with none as a dict of arrays."""
    named = dict(arrays(columns))
    if library == "pandas":
        return sys.modules["pandas"].DataFrame(named, index=index)
    if library == "polars":
        cells = {name: values.tolist() if values.dtype == object else values for name, values in named.items()}
        return sys.modules["polars"].DataFrame(cells, nan_to_null=True)
    return named


def _matrix(data: Data, name: str) -> NDArray[Any]:
    matrix = array(data)
    if matrix.ndim != 2:
        raise InputError(
            f"`{name}` must have rows and columns, and has the shape {matrix.shape}. Reshape your data with "
            f"`{name}.reshape(-1, 1)` if it is one column, or `{name}.reshape(1, -1)` if it is one row"
        )
    return matrix


def _checked_names(names: list[Any], name: str) -> list[str] | None:
    """The numbers 0, 1, 2 that pandas gives to an array's columns are no names."""
    if names == list(range(len(names))):
        return None
    spelt = [str(own) for own in names]
    for own, count in Counter(spelt).items():
        if count > 1:
            raise InputError(f"`{name}` has {count} columns called `{own}`; give each a name of its own")
    return spelt


def _is_double(cell: object) -> bool:
    if isinstance(cell, int):
        return not isinstance(cell, bool) and abs(cell) < _LARGEST_EXACT
    return isinstance(cell, Real | Decimal)


def _dates(values: NDArray[Any]) -> list[str]:
    """All to the same precision, and to no more than they need."""
    known = values[~np.isnat(values)]
    units = (unit for unit in ("D", "s", "ms", "us") if (known.astype(f"M8[{unit}]") == known).all())
    spelt = values.astype(f"M8[{next(units, 'ns')}]").astype(str)
    return ["" if date == "NaT" else date.replace("T", " ") for date in spelt.tolist()]
