"""Keyword arguments as the options of the command line, which check them."""

import os
from collections.abc import Collection, Iterable, Mapping
from numbers import Integral
from typing import Any, TypeGuard

import numpy as np

from ._messages import InputError

_RENAMED = {"settings": "set", "as_": "as"}


def text(value: object) -> str:
    """A value as it would be typed. A whole number has no point, whatever its type."""
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, float | np.floating):
        return repr(float(value)).removesuffix(".0")
    return str(value)


def texts(value: object) -> list[str]:
    """One value or several, where a mapping gives `NAME=VALUE` for each of its items."""
    if value is None:
        return []
    if isinstance(value, Mapping):
        return [f"{text(name)}={_joined(item)}" for name, item in value.items()]
    return [text(item) for item in value] if _is_many(value) else [text(value)]


def options(arguments: Mapping[str, Any]) -> list[tuple[str, str]]:
    """Names with their values. An argument that is None is left to be chosen from the data."""
    pairs = []
    for name, value in arguments.items():
        if value is not None:
            pairs += [(_RENAMED.get(name, name), item) for item in _values(name, value)]
    return pairs


def check_columns(arguments: Mapping[str, Any], names: Collection[str]) -> None:
    """A whole number must be one of a table's `names`. As a place, Python would count it from 0, and nntop from 1."""
    if arguments.get("inputs") is not None and not texts(arguments["inputs"]):
        raise InputError("`inputs` is empty; name some columns, or give None for all")
    for argument in ("target", "inputs", "ignore", "group"):
        value = arguments.get(argument)
        for column in value if _is_many(value) else [value]:
            if isinstance(column, Integral) and str(column) not in names:
                raise InputError(
                    f"no column has the label {column}, which `{argument}` gives; give a name, or a place as text: "
                    "'1' is the first column, and '2-4' the next three"
                )


def _values(name: str, value: object) -> list[str]:
    """Most options take each item of a list on its own, and a few take the list as one value."""
    items = texts(value)
    if not _is_many(value) and not isinstance(value, Mapping):
        return items
    if name == "hidden":
        return ["x".join(items) or "0"]
    if name == "split":
        return ["/".join(items)]
    if name == "lags" and len(items) == 1:
        # A lone number would mean every delay up to it.
        return [f"{items[0]}..{items[0]}"]
    if name in ("class_weights", "coding", "lags") or (name == "input_lags" and all(map(str.isdigit, items))):
        return [",".join(items)]
    return items


def thread_count(threads: object) -> int | None:
    if threads is None:
        return None
    if not isinstance(threads, Integral) or int(threads) < 1:
        raise InputError(f"`threads` cannot be `{threads}`: give 1 or more, or None for every core")
    return int(threads)


def estimator_threads(n_jobs: object) -> int | None:
    """As joblib counts: -1 is every core, and -2 all but one."""
    if not isinstance(n_jobs, Integral) or n_jobs == 0:
        raise InputError(f"`n_jobs` cannot be `{n_jobs}`: give 1 or more, or -1 for every core")
    if n_jobs == -1:
        return None
    return int(n_jobs) if int(n_jobs) > 0 else max(1, (os.cpu_count() or 1) + 1 + int(n_jobs))


def estimator_seed(random_state: object) -> object:
    """A generator gives another seed to each fit."""
    if isinstance(random_state, np.random.RandomState):
        return random_state.randint(2**31)
    if isinstance(random_state, np.random.Generator):
        return random_state.integers(2**31)
    return random_state


def _is_many(value: object) -> TypeGuard[Iterable[object]]:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)


def _joined(value: object) -> str:
    return ",".join(texts(value))
