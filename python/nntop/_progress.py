"""How a training is going: a line in a notebook's cell or on standard error, or a call for each epoch."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeAlias

# A fit that is quicker than this shows nothing unasked, and nor does a search over many such fits.
_QUIET_SECONDS = 1.0
_LOG_PERIOD_SECONDS = 5.0

#: Whether to show a line, or a function to call with each epoch's figures.
Progress: TypeAlias = bool | Callable[[dict[str, float]], object] | None


@dataclass(frozen=True)
class Watchers:
    """What the engine calls while it trains."""

    show_line: Callable[[str], None]
    on_epoch: Callable[[int, float, float | None], object] | None


@contextmanager
def watchers(progress: Progress, footer: str) -> Iterator[Watchers]:
    if callable(progress):
        yield Watchers(lambda _: None, lambda *epoch: progress(_figures(*epoch)))
    else:
        with progress_line(progress, footer) as show:
            yield Watchers(show, None)


def _figures(epoch: int, train: float, validation: float | None) -> dict[str, float]:
    """All are numbers, as a tracker of experiments wants them."""
    figures = {"epoch": epoch, "train": train}
    return figures if validation is None else figures | {"validation": validation}


@contextmanager
def progress_line(wanted: bool | None, footer: str) -> Iterator[Callable[[str], None]]:
    """Gives the function that shows each new line. With `wanted` None, it does so only in a notebook."""
    line = _NotebookLine(footer) if _is_in_notebook() else _StreamLine()
    began = time.monotonic()

    def show(text: str) -> None:
        is_due = wanted or (wanted is None and _is_in_notebook() and time.monotonic() - began > _QUIET_SECONDS)
        if is_due and text != line.shown:
            line.show(text)

    try:
        yield show
    finally:
        if line.shown is not None:
            line.clear()


def _is_in_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


class _NotebookLine:
    def __init__(self, footer: str) -> None:
        self.footer = footer
        self.handle: Any = None
        self.shown: str | None = None

    def show(self, text: str) -> None:
        content = {"text/plain": f"{text}\n{self.footer}".strip()}
        if self.handle is None:
            self.handle = sys.modules["IPython"].display.display(content, raw=True, display_id=True)
        else:
            self.handle.update(content, raw=True)
        self.shown = text

    def clear(self) -> None:
        self.handle.update({"text/plain": ""}, raw=True)


class _StreamLine:
    """Rewritten in place on a terminal, and otherwise repeated now and then."""

    def __init__(self) -> None:
        self.due = 0.0
        self.shown: str | None = None

    def show(self, text: str) -> None:
        if sys.stderr.isatty():
            # Wrapping is off meanwhile, as a wrapped line could not be rewritten.
            print(f"\r\x1b[?7l{text}\x1b[K\x1b[?7h", end="", file=sys.stderr, flush=True)
            self.shown = text
        elif time.monotonic() >= self.due:
            print(text, file=sys.stderr, flush=True)
            self.shown = text
            self.due = time.monotonic() + _LOG_PERIOD_SECONDS

    def clear(self) -> None:
        if sys.stderr.isatty():
            print("\r\x1b[2K", end="", file=sys.stderr, flush=True)
