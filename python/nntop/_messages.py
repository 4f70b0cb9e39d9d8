"""The engine's errors, notes and verdicts, in Python's words."""

import logging
import sys
import warnings
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from types import FrameType

from . import _core

LOG = logging.getLogger("nntop")


class Error(Exception):
    """Anything that nntop refuses or fails to do."""


class InputError(Error, ValueError):
    """The data, an argument or a stored file is wrong."""


class FileError(Error, OSError):
    """A file or a run cannot be found, read or written."""


class DataWarning(UserWarning):
    """A result may mislead, unless you act on this."""


for _public in (Error, InputError, FileError, DataWarning):
    _public.__module__ = "nntop"

_is_in_estimator = ContextVar("is_in_estimator", default=False)


def reworded(text: str) -> str:
    """The text with Python's arguments in place of the command's flags."""
    return _core.in_python(text, _is_in_estimator.get())


@contextmanager
def in_estimator() -> Iterator[None]:
    token = _is_in_estimator.set(True)
    try:
        yield
    finally:
        _is_in_estimator.reset(token)


def error(kind: str, message: str) -> Error:
    """The exception that the compiled module raises."""
    return {"InputError": InputError, "FileError": FileError, "Error": Error}[kind](reworded(message))


def tell(notes: Iterable[tuple[str, bool]], always: Collection[str] = ()) -> None:
    """Raises the warnings among the notes, and logs the others.

    An estimator is fitted and asked many times over, so it raises only those that are `always` to be heard.
    """
    for text, is_warning in notes:
        if text in always or (is_warning and not _is_in_estimator.get()):
            warn(reworded(text))
        else:
            LOG.info("%s", reworded(text))


def warn(text: str) -> None:
    warnings.warn(text, DataWarning, stacklevel=_frames_to_caller())


def _frames_to_caller() -> int:
    """The stack level of the first frame outside this package."""
    frame: FrameType | None = sys._getframe(1)
    level = 1
    while frame is not None and frame.f_globals.get("__package__") == __package__:
        frame = frame.f_back
        level += 1
    return level
