"""Arrays and data frames as the engine's columns, and its results as arrays and data frames."""

import datetime
import os
import sys
from collections import Counter
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from importlib import import_module
from importlib.util import find_spec
from numbers import Real
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._messages import InputError
from ._options import text

#: A file's path, a frame of any library, a mapping from names to columns, or an array with a row for each example.
Data: TypeAlias = Any
#: A pandas or polars frame, or a dict of arrays.
Frame: TypeAlias = Any
#: Named columns of answers. Two may have one name.
Results: TypeAlias = list[tuple[str, NDArray[Any]]]

# Larger whole numbers, such as some IDs, would be rounded as doubles.
_LARGEST_EXACT = 2**53


class Categorical(np.ndarray[Any, Any]):
    """An array whose values are categories, whatever they look like."""


@dataclass(frozen=True)
class Labels:
    """The texts of such an array."""

    labels: list[str]


#: The bytes of its doubles, its texts, or its labels.
Column: TypeAlias = bytes | list[str] | Labels


def is_path(data: Data) -> bool:
    return isinstance(data, str | os.PathLike)


def library_of(data: Data) -> str | None:
    """`pandas` or `polars`, if the data is a frame or a series of theirs."""
    for name in ("pandas", "polars"):
        module = sys.modules.get(name)
        if module is not None and isinstance(data, module.DataFrame | module.Series):
            return name
    return None


@dataclass(frozen=True)
class Columns:
    """A frame, a dict or a matrix, taken apart."""

    #: None for a bare matrix.
    names: list[str] | None
    arrays: list[NDArray[Any]]

    @classmethod
    def of(cls, data: Data, name: str) -> "Columns":
        """`name` is the argument's, for messages."""
        library = library_of(data)
        if hasattr(data, "tocsr"):
            raise TypeError(f"sparse data is not supported; give `{name}.toarray()`")
        if library is not None:
            frame = data if len(data.shape) == 2 else data.to_frame()
            names = list(frame.columns)
            series = frame.get_columns() if library == "polars" else [own for _, own in frame.items()]
        elif isinstance(data, Mapping):
            names = list(data)
            series = list(data.values())
        elif _is_arrow_table(data):
            table = import_module("pyarrow").table(data)
            names = table.column_names
            series = table.columns
        elif hasattr(data, "columns"):
            names = list(data.columns)
            series = [data[own] for own in names]
        elif getattr(getattr(data, "dtype", None), "names", None):
            names = list(data.dtype.names)
            series = [data[field] for field in names]
        else:
            return cls(None, list(_matrix(data, name).T))
        return cls(_checked_names(names, name), [array(own) for own in series])

    def with_index(self, data: Data, is_series: bool) -> "Columns":
        """Puts a pandas index first if it has dates, or in a series if it has a name, as it may tell the time."""
        if library_of(data) != "pandas" or self.names is None:
            return self
        pandas = sys.modules["pandas"]
        levels = [data.index.get_level_values(place) for place in range(data.index.nlevels)]
        are_dates = [level.inferred_type in ("datetime64", "datetime", "date", "period") for level in levels]
        if not (is_series or any(are_dates)):
            return self
        added = {}
        for level, is_dates in zip(levels, are_dates, strict=True):
            own = "date" if level.name is None else str(level.name)
            if (is_dates or level.name is not None) and own not in self.names:
                added[own] = array(pandas.Series(level))
        return Columns([*added, *self.names], [*added.values(), *self.arrays])

    def go_by_place(self, trained_names: Collection[str] | None) -> bool:
        """The labels 0, 1, 2 that pandas gives an array's columns count only if the other table has them too."""
        if self.names is None or trained_names is None:
            return True
        is_numbered = _is_numbering(self.names) or _is_numbering(trained_names)
        return is_numbered and not set(trained_names) <= set(self.names)

    def table(self, name: str) -> _core.Table:
        names = self.names or [""] * len(self.arrays)
        columns = [column(values, name) for values in self.arrays]
        return _core.Table.from_columns(name, list(zip(names, columns, strict=True)))


def array(values: Any) -> NDArray[Any]:
    """Any column or matrix as an array that has lost nothing of its values, nor that they are categories."""
    found = _plain_array(values)
    return found.view(Categorical) if _is_categorical(values) else found


def _is_categorical(values: Any) -> bool:
    kind = getattr(values, "type" if _is_arrow_column(values) else "dtype", None)
    return type(kind).__name__ in ("CategoricalDtype", "Categorical", "Enum", "DictionaryType")


def _is_arrow_table(data: Data) -> bool:
    has_columns = hasattr(data, "column_names") or hasattr(data, "columns") or hasattr(data, "schema")
    return has_columns and hasattr(data, "__arrow_c_stream__") and find_spec("pyarrow") is not None


def _is_arrow_column(values: Any) -> bool:
    pyarrow = sys.modules.get("pyarrow")
    return pyarrow is not None and isinstance(values, pyarrow.Array | pyarrow.ChunkedArray)


def _plain_array(values: Any) -> NDArray[Any]:
    library = library_of(values)
    if _is_arrow_column(values):
        if getattr(values.type, "tz", None) is not None:
            return np.asarray(import_module("pyarrow.compute").local_timestamp(values))
        is_exact = values.null_count == 0 or sys.modules["pyarrow"].types.is_temporal(values.type)
        return np.asarray(values) if is_exact else np.array(values.to_pylist(), dtype=object)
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
    if isinstance(values, Categorical):
        return Labels([cell_text(cell) for cell in values.tolist()])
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


def arrays(columns: list[tuple[str, bytes | list[str]]]) -> Results:
    """The engine's results. A text that is missing is None."""
    return [(name, _result_array(cells)) for name, cells in columns]


def label_values(labels: list[str]) -> NDArray[Any]:
    """Labels as truth values or numbers if that is how all of them are written, and otherwise as text."""
    if all(label.lower() in ("true", "false") for label in labels):
        return np.array([label.lower() == "true" for label in labels])
    for kind in (int, float):
        with suppress(ValueError):
            values = [kind(label) for label in labels]
            if [text(value) for value in values] == labels:
                return np.array(values)
    return np.array(labels, dtype=object)


def frame(results: Results, library: str | None, index: object = None) -> Frame:
    """A frame of this library, or with none a dict of arrays."""
    if library == "pandas":
        return sys.modules["pandas"].DataFrame(dict(results), index=index)
    if library == "polars":
        cells = {name: values.tolist() if values.dtype == object else values for name, values in results}
        return sys.modules["polars"].DataFrame(cells, nan_to_null=True)
    return dict(results)


def _result_array(cells: bytes | list[str]) -> NDArray[Any]:
    if isinstance(cells, bytes):
        return np.frombuffer(cells).copy()
    return np.array([cell or None for cell in cells], dtype=object)


def _matrix(data: Data, name: str) -> NDArray[Any]:
    matrix = array(data)
    if matrix.ndim == 0 or (matrix.size > 0 and isinstance(matrix.flat[0], Mapping)):
        kind = type(data).__name__
        raise InputError(f"`{name}` is a {kind}; give a DataFrame, a dict of columns or an array of rows")
    if matrix.ndim != 2:
        raise InputError(
            f"`{name}` must have rows and columns, and has the shape {matrix.shape}. Reshape your data with "
            f"`{name}.reshape(-1, 1)` if it is one column, or `{name}.reshape(1, -1)` if it is one row"
        )
    return matrix


def _is_numbering(names: Collection[str]) -> bool:
    return list(names) == [str(place) for place in range(len(names))]


def _checked_names(names: list[Any], name: str) -> list[str]:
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
