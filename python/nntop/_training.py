"""Training on a whole table, as the command does."""

import os
import shlex
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from tempfile import TemporaryDirectory
from typing import Any

from . import _core, _tables
from ._messages import InputError, reworded, tell, warn
from ._model import Model, Path
from ._options import check_columns, thread_count
from ._options import options as option_pairs
from ._progress import Progress, watchers


def train(
    data: _tables.Data,
    *,
    out: Path | None = None,
    threads: int | None = None,
    progress: Progress = None,
    **options: Any,
) -> Model:
    """Trains a net, as `nntop train` does.

    Args:
        data: A frame, an array or a dict of columns that holds the targets too; or the name of a data file, a
            scenario or a preset.
        out: A new folder in which to keep the run. `nntop attach` then watches and steers it.
        threads: By default, every core. The result does not depend on it.
        progress: Whether to show a line of progress. By default it is shown in a notebook, after a second.
            Or a function, which is called with `{"epoch": 7, "train": 0.52, "validation": 0.61}` for each epoch.
        **options: Any flag of `nntop train`, such as `target="strength"`, `hidden=(24, 16)` or `horizon=12`.
            `--set` is `settings={"batch": 32}`, `--as` is `as_`, and `init` may be a `Model`.
    """
    return fit(_source(data, options), options, is_auto=False, out=out, threads=threads, progress=progress, like=data)


def auto(
    data: _tables.Data,
    *,
    out: Path | None = None,
    threads: int | None = None,
    progress: Progress = None,
    **options: Any,
) -> Model:
    """Searches for the best model unaided, as `nntop auto` does. The arguments are as in `train`."""
    return fit(_source(data, options), options, is_auto=True, out=out, threads=threads, progress=progress, like=data)


def fit(
    source: _core.Table | Path,
    options: Mapping[str, Any],
    *,
    is_auto: bool,
    out: Path | None,
    threads: int | None,
    progress: Progress,
    like: _tables.Data,
) -> Model:
    """The model's tables will be of the same library as `like`."""
    threads = thread_count(threads)
    footer = "" if out is None else f"To watch and steer it: nntop attach {shlex.quote(os.path.abspath(out))}"
    with watchers(progress, footer) as watching, _in_a_file(options.get("init")) as init:
        fitted = _core.train(source, option_pairs({**options, "init": init}), is_auto, out, threads, watching)
    tell(fitted.notes(), always=fitted.omissions())
    if fitted.has_diverged():
        warn(reworded(fitted.verdict().splitlines()[0]))
    return Model._of_fit(fitted, threads, _tables.library_of(like))


@contextmanager
def _in_a_file(init: object) -> Iterator[object]:
    """The engine takes its starting weights from a file."""
    if hasattr(init, "fit"):
        raise InputError("`init` cannot be an estimator, which a clone would leave unfitted; give its `model_`")
    if not isinstance(init, Model):
        yield init
        return
    with TemporaryDirectory() as folder:
        path = os.path.join(folder, "model.ron")
        init.save(path)
        yield path


def _source(data: _tables.Data, options: Mapping[str, Any]) -> _core.Table | Path:
    if _tables.is_path(data):
        check_columns(options, ())
        return os.fspath(data)
    is_series = any(options.get(name) for name in ("horizon", "simulate")) or options.get("lags") is not None
    columns = _tables.Columns.of(data, "data").with_index(data, is_series)
    check_columns(options, columns.names or ())
    return columns.table("data")
