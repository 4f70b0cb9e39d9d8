"""The engine's errors, notes and verdicts, in Python's words.

The engine writes an option as `--name` or `--name value`, and puts commands and the user's own words in backticks.
"""

import logging
import re
import sys
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from types import FrameType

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

_ARGUMENTS = {"set": "settings", "label": "labels", "limit": "limits"}
_SWITCHES = {"autoencode", "beyond", "force", "genetic", "keep", "simulate", "transpose"}
_TRUTHS = {"yes": "True", "no": "False"}
_COMMANDS = {
    "nntop auto": "nntop.auto()",
    "nntop auto --init": "nntop.auto(init=...)",
    "nntop auto DATA --init RUN": "nntop.auto(data, init=RUN)",
    "nntop forecast": "forecast()",
    "nntop forecast --interval": "forecast(interval=...)",
    "nntop predict": "predict()",
    "nntop train": "nntop.train()",
    "nntop train --init": "nntop.train(init=...)",
    "nntop train --simulate": "nntop.train(simulate=True)",
}
# An estimator has no `task` or `target`, and searches by an argument.
_OF_ESTIMATORS = {
    "--target": "`y`",
    "--task classification": "`nntop.Classifier`",
    "--task regression": "`nntop.Regressor`",
    "`nntop auto`": "`auto=True`",
}
_is_in_estimator = ContextVar("is_in_estimator", default=False)
# What tells an option's value from the next word of the sentence.
_NUMBER = r"-?\d+(?:\.\d+)?(?![\w/:])"
_PLACEHOLDER = r"(?:[NHKM]|FILE)\b"
_WORD = (
    r"(?:none|time|blocks|keep|std|log|comma|regression|classification|mlp|narx|statespace|ols|yes|no)\b"
    r"|uniform:[-\d.,]*\d|[.,](?= for|$)"
)
_NOTATION = re.compile(
    rf"`(?P<quoted>[^`]*)`|(?<![\w/-])--(?P<name>[a-z]+(?:-[a-z]+)*)"
    rf"(?: (?:(?P<bare>{_NUMBER}|{_PLACEHOLDER})|(?P<word>{_WORD})))?"
)


def reworded(text: str) -> str:
    """The text with Python's arguments in place of the command's flags."""
    return _NOTATION.sub(_in_python, text).replace("INPUT=LOW..HIGH", "a tuple, `(low, high)`")


@contextmanager
def in_estimators_words() -> Iterator[None]:
    token = _is_in_estimator.set(True)
    try:
        yield
    finally:
        _is_in_estimator.reset(token)


def _in_python(found: re.Match[str]) -> str:
    if _is_in_estimator.get() and found[0] in _OF_ESTIMATORS:
        return _OF_ESTIMATORS[found[0]]
    if found["name"] is None:
        return f"`{_COMMANDS.get(found['quoted'], found['quoted'])}`"
    name = _ARGUMENTS.get(found["name"], found["name"].replace("-", "_"))
    if name in _SWITCHES:
        return f"`{name}=True`" + found.string[found.end("name") : found.end()]
    if found["bare"]:
        return f"`{name}={found['bare']}`"
    if found["word"]:
        return f"`{name}={_TRUTHS.get(found['word'], repr(found['word']))}`"
    return f"`{name}`"


def error(kind: str, message: str) -> Error:
    """The exception that the compiled module raises."""
    return {"InputError": InputError, "FileError": FileError, "Error": Error}[kind](reworded(message))


def tell(notes: Iterable[tuple[str, bool]]) -> None:
    """Raises the warnings among the notes, and logs the others."""
    for text, is_warning in notes:
        if is_warning:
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
