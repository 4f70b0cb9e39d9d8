"""A trained model, and all that can be asked of it."""

import html
import json
import os
import pathlib
import sys
from base64 import b64encode
from collections.abc import Collection, Mapping, Sequence
from typing import Any, TypeAlias, overload

import numpy as np
from numpy.typing import NDArray

from . import _core, _tables
from ._messages import InputError, reworded, tell
from ._options import options as option_pairs
from ._options import text, texts, thread_count
from ._tables import Columns, Data, Frame, Results

Path: TypeAlias = str | os.PathLike[str]
Texts: TypeAlias = str | Collection[str] | None

# Among more rows, one is nearly always unfamiliar.
_FEW_ROWS = 32


def load(path: Path, *, threads: int | None = None) -> "Model":
    """Opens a model file, or the model of a run, by the run's folder or name."""
    core = _core.Model.load(path)
    tell(core.notes())
    summary = json.loads(core.summary() or "{}")
    lines = [summary.get("reason", ""), *summary.get("verdict", [])]
    return Model(core, summary, reworded("\n".join(lines).strip()), thread_count(threads), None)


class Model:
    """A network with its scaling, categories and fills: it takes and gives values in their own units.

    Wherever a method takes `data`, that is a frame or a dict whose columns are matched by name, an array laid out
    as the training table was, or a file's path. `**reading` says how to read it, as in `sheet=2` or `missing=-999`.

    Attributes:
        summary: What `nntop train --json` prints, such as `summary["metrics"]["test"]["rmse"]`. A bare model file
            has an empty one.
        verdict: Why training stopped, and the error on unseen rows beside that of simpler models.
        notes: What its fit made of the data, and what may mislead.
        run: The folder of its run, if it has one.
        threads: How many it works on. None is every core.
    """

    notes: Sequence[str] = ()
    _history: Sequence[tuple[int, float, float | None]] = ()
    _fit: _core.Fit | None = None

    def __init__(
        self, core: _core.Model, summary: dict[str, Any], verdict: str, threads: int | None, library: str | None
    ) -> None:
        self._core = core
        self._library = library
        self.summary = summary
        self.verdict = verdict
        self.run = core.run()
        self.threads = threads

    @classmethod
    def _of_fit(cls, fit: _core.Fit, threads: int | None, library: str | None) -> "Model":
        model = cls(fit.model(), json.loads(fit.summary()), reworded(fit.verdict()), threads, library)
        model.notes = [reworded(note) for note, _ in fit.notes()]
        model._history = fit.history()
        model._fit = fit
        return model

    def _repr_html_(self) -> str:
        """What a notebook shows. Each figure is an image, so that its styles and the page's stay apart."""
        lines = "".join(f"<p>{html.escape(line)}</p>" for line in [*self.verdict.splitlines(), *self.notes])
        figures = self.figures() if self._fit or self.run else {}
        images = "".join(
            f'<img alt="{html.escape(name)}" src="data:image/svg+xml;base64,{b64encode(svg.encode()).decode()}">'
            for name, svg in figures.items()
        )
        return f"<div><p><b>nntop model of {html.escape(', '.join(self.targets))}</b></p>{lines}{images}</div>"

    def __repr__(self) -> str:
        return f"<nntop.Model of {self.targets} from {self.inputs}>\n{self.verdict}".strip()

    def __getstate__(self) -> dict[str, Any]:
        """A pickle holds the model's file, and so opens in every later release. It holds no training row."""
        return {**vars(self), "_core": self._core.to_ron(), "_fit": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _core=_core.Model.from_ron(state["_core"]))

    @property
    def inputs(self) -> list[str]:
        """The columns that it needs."""
        return self._core.inputs()

    @property
    def targets(self) -> list[str]:
        """The columns that it predicts."""
        return self._core.targets()

    @property
    def labels(self) -> list[Any]:
        """The classes: truth values or numbers if all are, and otherwise texts. Empty unless the target is a class."""
        return list(_tables.label_values(self._core.labels()).tolist())

    @property
    def history(self) -> Frame:
        """The loss curve of its fit: `epoch`, `train` and `validation`. Empty for `auto`, and for what was loaded."""
        epoch, train, validation = np.array(self._history, dtype=float).reshape(-1, 3).T
        results = [("epoch", epoch.astype(int)), ("train", train), ("validation", validation)]
        return _tables.frame(results, self._usual_library())

    def save(self, path: Path) -> None:
        """Writes a model file, which `nntop.load` and the command open. It replaces only another model."""
        self._core.save(path)

    def deciding(self, positive: object = None, threshold: float | None = None) -> "Model":
        """The same model of two classes, but detecting this class, or from this probability."""
        core = self._core.deciding(None if positive is None else text(positive), threshold)
        decided = Model(core, {}, "", self.threads, self._library)
        decided.run = self.run
        return decided

    def answer(
        self,
        data: Data,
        *,
        interval: float | None = None,
        derivatives: bool = False,
        shap: bool = False,
        keep: bool = False,
        **reading: Any,
    ) -> Frame:
        """All the columns that `nntop predict` prints, as a frame like `data`.

        Args:
            interval: Adds each target's prediction interval at this level, such as 0.9, and `unfamiliar`.
            derivatives: Adds the exact slopes `d(TARGET)/d(INPUT)` by each numeric input, in the data's units.
            shap: Adds the SHAP values `shap(INPUT)`, and the `base_value` with which they sum to the answer.
            keep: Adds the table's own columns, as text.
        """
        results = self._answer(self._table(data, reading), interval, keep, derivatives, shap)
        library = _tables.library_of(data)
        index = data.index if library == "pandas" else None
        return _tables.frame(results, library or self._usual_library(), index)

    def predict(self, data: Data, **reading: Any) -> NDArray[Any]:
        """A number or a label for each row, or with several targets a row of numbers."""
        if not (reading or self._core.labels()) and (answers := self._familiar_answers(data)) is not None:
            return answers if answers.size == len(data) else answers.reshape(len(data), -1)
        return self._values(self._table(data, reading))

    def predict_proba(self, data: Data, **reading: Any) -> NDArray[np.float64]:
        """For each row, the probability of each of `labels`."""
        if not reading and self._core.labels() and (answers := self._familiar_answers(data)) is not None:
            return answers.reshape(len(data), -1)
        return self._probabilities(self._table(data, reading))

    def predict_interval(
        self, data: Data, interval: float = 0.9, **reading: Any
    ) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """The low and the high ends that hold this share of the true values, each shaped as in `predict`."""
        return self._interval(self._table(data, reading), interval)

    def forecast(self, data: Data, *, steps: int | None = None, interval: float | None = None, **reading: Any) -> Frame:
        """Continues a series from its last row with a target, as `nntop forecast` does.

        Args:
            data: The whole history, and then any future rows with their inputs and no target.
            steps: By default, those future rows, or else the horizon.
            interval: Adds the bounds that hold this share of the true values, and `unfamiliar`.
        """
        table = self._table(data, reading)
        columns, notes = self._core.forecast(table, {"steps": steps, "interval": interval}, self.threads)
        tell(notes)
        results = _tables.arrays(columns)
        if not _tables.is_path(data):
            results = _with_dates(results, self._columns(data))
        return _tables.frame(results, _tables.library_of(data) or self._usual_library())

    def simulate(self, data: Data, *, interval: float | None = None, **reading: Any) -> Frame:
        """Runs a system free on the inputs in `data`: from rest, or after any first rows that have its outputs."""
        return self.forecast(data, interval=interval, **reading)

    def evaluate(
        self,
        data: Data,
        *,
        importance: bool = False,
        limits: Mapping[str, float] | None = None,
        against: "Model | None" = None,
        tolerance: float = 0.0,
        **reading: Any,
    ) -> dict[str, Any]:
        """What `nntop evaluate --json` prints, and the `verdict`.

        Args:
            importance: Adds each input's importance and partial dependence (ALE), under `inputs`.
            limits: The worst figures that pass, such as `{"rmse": 0.3}`. The outcome is under `passed` and `checks`.
            against: A model that this one must be no worse than.
            tolerance: The share by which it may be worse all the same.
        """
        if not isinstance(against, Model | None):
            raise TypeError("`against` must be an nntop.Model, such as an estimator's `model_`")
        options = {"importance": importance, "limits": list((limits or {}).items()), "tolerance": tolerance}
        table = self._table(data, reading)
        summary, verdict, notes = self._core.evaluate(table, options, against._core if against else None, self.threads)
        tell(notes)
        return {**json.loads(summary), "verdict": reworded(verdict).splitlines()}

    def optimise(
        self,
        *,
        maximise: Texts = None,
        minimise: Texts = None,
        aim: Mapping[str, float] | None = None,
        fix: Mapping[str, object] | None = None,
        bound: Mapping[str, Sequence[object]] | None = None,
        where: Texts = None,
        whole: Texts = None,
        continuous: Texts = None,
        beyond: bool = False,
        top: int | None = None,
        suggest: int | None = None,
    ) -> Frame:
        """The inputs that give the best answer, the best row first, as `nntop optimise` finds them.

        Args:
            maximise: A target, `p(LABEL)`, an input or a formula of them. Two goals give their trade-offs.
            minimise: The same, to be least.
            aim: Goals with the values to come near.
            fix: Inputs with the values to hold them at.
            bound: Inputs with `(low, high)`, of which either may be None, or with a list of the labels allowed.
            where: Constraints, such as `"a + b <= 6"`.
            whole: Inputs to keep to whole numbers.
            continuous: Inputs that may take fractions, though they had none.
            beyond: Also searches among inputs unlike any in the data.
            top: The most optima to give; 3 by default.
            suggest: Proposes this many next experiments instead.
        """
        lists = {"maximise": maximise, "minimise": minimise, "aim": aim, "fix": fix, "conditions": where}
        lists |= {"whole": whole, "continuous": continuous}
        options: dict[str, Any] = {name: texts(value) for name, value in lists.items()}
        options["bound"] = [f"{name}={_bound(allowed)}" for name, allowed in (bound or {}).items()]
        columns, notes = self._core.optimise(options | {"beyond": beyond, "top": top, "suggest": suggest}, self.threads)
        tell(notes)
        return _tables.frame(_tables.arrays(columns), self._usual_library())

    @overload
    def export(
        self,
        out: Path,
        *,
        to: str | None = ...,
        name: str | None = ...,
        interval: float | None = ...,
        derivatives: bool = ...,
        float32: bool = ...,
        force: bool = ...,
    ) -> None: ...
    @overload
    def export(
        self,
        *,
        to: str,
        name: str | None = ...,
        interval: float | None = ...,
        derivatives: bool = ...,
        float32: bool = ...,
    ) -> bytes: ...
    def export(
        self,
        out: Path | None = None,
        *,
        to: str | None = None,
        name: str | None = None,
        interval: float | None = None,
        derivatives: bool = False,
        float32: bool = False,
        force: bool = False,
    ) -> bytes | None:
        """Writes it as C, Python, MATLAB, ONNX, a workbook or JSON. With no `out`, gives the content.

        Args:
            to: `c`, its header `h`, `python`, `matlab`, `onnx`, `xlsx` or `json`. By default, the ending of `out` tells.
            name: The function's, in C or MATLAB.
            interval: Appends each target's prediction interval at this level, and `unfamiliar`.
            derivatives: Appends the exact slopes `d(TARGET)/d(INPUT)`, in C, Python or MATLAB.
            float32: Computes in single precision, in C or ONNX. The file states the largest error that this costs.
            force: Replaces a file that is not an earlier export, or has been changed since.
        """
        options = {"to": to, "name": name, "interval": interval, "force": force}
        content, notes = self._core.export(out, options | {"derivatives": derivatives, "float32": float32})
        tell(notes)
        return content if out is None else None

    def report(
        self,
        out: Path | None = None,
        *,
        labels: Mapping[str, str] | None = None,
        width: float | None = None,
        font: Path | None = None,
        force: bool = False,
    ) -> pathlib.Path:
        """Writes its training up as an HTML page with figures and tables, and gives the page's path.

        Args:
            out: A folder, or `NAME.html`. By default, `report` in the run's folder, or else in the working one.
            labels: What to call columns, such as `{"fc": "Strength (MPa)"}`.
            width: Of every figure, in millimetres.
            font: For the characters that the built-in font lacks.
            force: Replaces files that no report wrote, or that have been changed since.
        """
        options = {"out": out, "labels": list((labels or {}).items()), "width": width, "font": font, "force": force}
        if self._fit:
            page, notes = self._fit.report(options, self.threads)
        else:
            page, notes = _core.Model.report(self._folder(), options, self.threads)
        tell(notes)
        return page

    def figures(self) -> dict[str, str]:
        """The report's figures by name, as SVG."""
        return dict(self._fit.figures(self.threads) if self._fit else _core.Model.figures(self._folder(), self.threads))

    def _folder(self) -> pathlib.Path:
        if self.run is None:
            raise InputError(
                "a report needs the training data, which a pickle or a model file does not hold; "
                "ask for it where the model was fitted, or train with `out`"
            )
        return self.run

    def _familiar_answers(self, data: Data) -> NDArray[np.float64] | None:
        """The quick way for a small array of floats, if there is nothing to say of its rows."""
        if type(data) is not np.ndarray or data.ndim != 2 or data.dtype.kind != "f" or len(data) > _FEW_ROWS:
            return None
        answers = self._core.predict_familiar(data.astype(np.float64, copy=False).tobytes(), data.shape[1])
        return None if answers is None else np.frombuffer(bytearray(answers))

    def _table(self, data: Data, reading: Mapping[str, Any]) -> _core.Table:
        table = _core.Table.from_file(data) if _tables.is_path(data) else self._columns(data).table("data")
        return table.with_options(option_pairs(reading))

    def _columns(self, data: Data) -> Columns:
        columns = Columns.of(data, "data")
        indexed = columns.with_index(data, is_series=True)
        if not set(indexed.names or ()).isdisjoint(self.inputs + self.targets):
            return indexed
        if not columns.go_by_place(self.inputs):
            return columns
        has_inputs_alone = len(columns.arrays) == len(self.inputs) and set(self.inputs).isdisjoint(self.targets)
        return Columns(self.inputs if has_inputs_alone else None, columns.arrays)

    def _answer(
        self,
        table: _core.Table,
        interval: float | None = None,
        keep: bool = False,
        derivatives: bool = False,
        shap: bool = False,
    ) -> Results:
        options = {"interval": interval, "keep": keep, "derivatives": derivatives, "shap": shap}
        columns, notes = self._core.answer(table, options, self.threads)
        tell(notes)
        results = _tables.arrays(columns)
        if labels := self._core.labels():
            places = {label: place for place, label in enumerate(labels)}
            name, answers = results[0]
            results[0] = name, _tables.label_values(labels)[[places[answer] for answer in answers]]
        return results

    def _values(self, table: _core.Table) -> NDArray[Any]:
        # A map has no targets, and all of its columns are the answer.
        return _side_by_side(self._answer(table)[: len(self.targets) or None])

    def _probabilities(self, table: _core.Table) -> NDArray[np.float64]:
        if not self.labels:
            raise InputError("this model predicts numbers, which have no probabilities; use `predict_interval()`")
        return _side_by_side(self._answer(table)[1 : 1 + len(self.labels)])

    def _interval(self, table: _core.Table, interval: float) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        if self.labels or not self.targets:
            raise InputError("this model predicts no numbers, and so has no intervals; use `predict_proba()`")
        ends = self._answer(table, interval)[-1 - 2 * len(self.targets) : -1]
        return _side_by_side(ends[::2]), _side_by_side(ends[1::2])

    def _usual_library(self) -> str | None:
        """That of the training data, or else one that the program uses."""
        return next((name for name in (self._library, "pandas", "polars") if name and name in sys.modules), None)


def _with_dates(results: Results, given: Columns) -> Results:
    """The engine writes dates as text. A column that came as dates goes back as dates."""
    named = zip(given.names or [], given.arrays, strict=False)
    date_types = {name: values.dtype for name, values in named if values.dtype.kind == "M"}
    return [(name, values.astype(date_types.get(name, values.dtype))) for name, values in results]


def _side_by_side(results: Results) -> NDArray[Any]:
    arrays = [values for _, values in results]
    return arrays[0] if len(arrays) == 1 else np.column_stack(arrays)


def _bound(allowed: Sequence[object]) -> str:
    is_range = isinstance(allowed, tuple) and len(allowed) == 2 and not any(isinstance(end, str) for end in allowed)
    if is_range:
        return "..".join("" if end is None else text(end) for end in allowed)
    return ",".join(texts(allowed))


Model.__module__ = "nntop"
