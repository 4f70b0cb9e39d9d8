"""scikit-learn estimators. Each puts X, y and any groups into one table, and trains on that as the command would."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core, _tables, _training
from ._messages import InputError, in_estimators_words, warn
from ._model import Model, Path, Texts
from ._options import check_columns
from ._sklearn import BaseEstimator, ClassifierMixin, DataConversionWarning, NotFittedError, RegressorMixin
from ._tables import Column, Columns, Data


@dataclass(kw_only=True, eq=False, repr=False)
class _Estimator(BaseEstimator):  # type: ignore[misc]
    """The arguments of both estimators."""

    auto: bool = False
    effort: float | None = None
    recipes: Texts = None

    inputs: Texts = None
    ignore: Texts = None
    missing: object = None
    not_missing: Texts = None
    decimal: str | None = None
    split: str | Sequence[float] | None = None
    group: str | None = None
    folds: int | str | None = None
    repeats: int | None = None
    scale: str | None = None
    outliers: str | None = None
    pca: float | None = None

    network: str | None = None
    hidden: int | str | Sequence[int] | None = None
    activation: Texts = None
    output_activation: str | None = None
    linear: bool | None = None
    start: str | None = None
    init: Path | None = None
    genetic: bool | None = None
    members: int | None = None

    algorithm: str | None = None
    lr: float | None = None
    momentum: float | None = None
    schedule: str | None = None
    mu: float | None = None
    settings: Mapping[str, object] | None = None
    hold: Texts = None
    epochs: int | None = None
    goal: float | None = None
    patience: int | None = None
    min_grad: float | None = None
    min_step: float | None = None
    time: float | None = None
    seed: int | None = None

    out: Path | None = None
    threads: int | None = None
    progress: bool | None = None

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.string = True
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "model_")

    def _fit(self, X: Data, y: Any, targets: list[NDArray[Any]], groups: ArrayLike | None, task: str) -> None:
        given = Columns.of(X, "X")
        arrays = given.arrays
        if not arrays:
            raise InputError(f"`X` has 0 feature(s) (shape={np.shape(X)}) while a minimum of 1 is required.")
        if len(arrays[0]) == 1:
            raise InputError("`X` has 1 sample, which is too few to learn from; give a row for each example")
        _warn_of_other_order(X, y)
        columns = _named_columns(given.names, arrays)
        options = {field.name: getattr(self, field.name) for field in fields(self)}
        check_columns(options, columns)
        options |= {"task": task, "target": []}
        for name, values in zip(_target_names(y, len(targets)), targets, strict=True):
            options["target"].append(_add_column(columns, name, "y", values, len(arrays[0])))
        if groups is not None:
            if self.group is not None:
                raise InputError("`groups` and `group` both say which rows belong together; give one of them")
            options["group"] = _add_column(columns, "group", "groups", _tables.array(groups), len(arrays[0]))
        running = {name: options.pop(name) for name in ("out", "threads", "progress")}
        is_auto = bool(options.pop("auto"))

        table = _core.Table.from_columns("X", list(columns.items()))
        with in_estimators_words():
            self.model_ = _training.fit(table, options, is_auto=is_auto, like=X, **running)
        self.n_features_in_ = len(arrays)
        if given.names is not None:
            self.feature_names_in_ = np.array(given.names, dtype=object)
        elif hasattr(self, "feature_names_in_"):
            del self.feature_names_in_

    def _fitted(self) -> Model:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet; call `fit` first")
        return self.model_

    def _table(self, X: Data) -> _core.Table:
        """Columns go by name where both tables have names, and otherwise by place."""
        given = Columns.of(X, "X")
        names = given.names
        trained_names = getattr(self, "feature_names_in_", None)
        if given.go_by_place(trained_names):
            if len(given.arrays) != self.n_features_in_:
                raise InputError(
                    f"X has {len(given.arrays)} features, but {type(self).__name__} is expecting "
                    f"{self.n_features_in_} features as input"
                )
            names = None if trained_names is None else list(trained_names)
        table = _core.Table.from_columns("X", list(_named_columns(names, given.arrays).items()))
        return table if self.decimal is None else table.with_options([("decimal", self.decimal)])


@dataclass(kw_only=True, eq=False, repr=False)
class Regressor(RegressorMixin, _Estimator):  # type: ignore[misc]
    """Predicts one or more numbers, as `nntop train` does, or with `auto=True` as `nntop auto` does.

    Each argument is the flag of that name, and what is None is chosen from the data. `settings` is `--set`, and
    `out`, `threads` and `progress` are as in `nntop.train`. X may have text columns and missing cells.

    As in the command, some rows are held out to stop on and to score on. `folds=5` or `auto=True` fits to all but
    the test rows, and `split="85/15/0"` sets no test rows aside.

    Attributes:
        model_: The `Model`, with its `verdict`, its `summary`, `optimise`, `export` and `report`.
    """

    target_scale: str | None = None
    target_transform: str | None = None

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags

    def fit(self, X: Data, y: Any, groups: ArrayLike | None = None) -> "Regressor":
        """Rows that share a value of `groups` stay on one side of every split."""
        self._fit(X, y, _target_arrays(y), groups, "regression")
        return self

    def predict(self, X: Data) -> NDArray[np.float64]:
        """A number for each row, or with several targets a row of numbers."""
        return self._fitted()._values(self._table(X))

    def predict_interval(self, X: Data, interval: float = 0.9) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """The low and the high ends that hold this share of the true values, each shaped as in `predict`."""
        return self._fitted()._interval(self._table(X), interval)


@dataclass(kw_only=True, eq=False, repr=False)
class Classifier(ClassifierMixin, _Estimator):  # type: ignore[misc]
    """Predicts a class, with calibrated probabilities. The arguments and `model_` are as in `Regressor`.

    Attributes:
        classes_: The distinct values of y, in the order of `predict_proba`.
    """

    class_weights: str | Mapping[Any, float] | None = None
    coding: tuple[float, float] | None = None
    positive: object = None
    threshold: float | None = None
    sensitivity: float | None = None

    def fit(self, X: Data, y: Any, groups: ArrayLike | None = None) -> "Classifier":
        """Rows that share a value of `groups` stay on one side of every split."""
        targets = _target_arrays(y)
        if len(targets) != 1:
            raise InputError(f"`y` has {len(targets)} columns, and a Classifier takes one column of labels")
        if np.ndim(_tables.array(y)) == 2:
            message = "A column-vector y was passed when a 1d array was expected"
            warnings.warn(message, DataConversionWarning, stacklevel=2)
        classes = _classes(targets[0])
        self._fit(X, y, targets, groups, "classification")
        self.classes_ = classes
        if lost := np.delete(classes, list(self._places().values())).tolist():
            warn(f"It will never predict {lost}, which it took for a missing value or for another class's spelling.")
        return self

    def predict(self, X: Data) -> NDArray[Any]:
        """The likeliest class of each row or, of two classes, the one that the threshold decides on."""
        labels = self._fitted()._values(self._table(X))
        places = dict(zip(self.model_.labels, self._places().values(), strict=True))
        return self.classes_[[places[label] for label in labels]]

    def predict_proba(self, X: Data) -> NDArray[np.float64]:
        """For each row, the probability of each of `classes_`."""
        shares = self._fitted()._probabilities(self._table(X))
        probabilities = np.zeros((len(shares), len(self.classes_)))
        probabilities[:, list(self._places().values())] = shares
        return probabilities

    def _places(self) -> dict[str, int]:
        """Each of the model's labels with its place in `classes_`. Of spellings that it took as one, it has one."""
        labels = self.model_._core.labels()
        places: dict[str, int] = {}
        for place, own in enumerate(map(_tables.cell_text, self.classes_.tolist())):
            index = self.model_._core.label_index(own)
            if index is not None and (own == labels[index] or labels[index] not in places):
                places[labels[index]] = place
        return {label: places[label] for label in labels}


def _named_columns(names: list[str] | None, arrays: list[NDArray[Any]]) -> dict[str, Column]:
    names = names or [f"x{place}" for place in range(len(arrays))]
    return {name: _tables.column(values, "X") for name, values in zip(names, arrays, strict=True)}


def _add_column(columns: dict[str, Column], name: str, argument: str, values: NDArray[Any], rows: int) -> str:
    """Gives the name that it got, which no other column has in any letter case."""
    if values.shape[:1] != (rows,):
        raise InputError(f"`X` has {rows} rows, and `{argument}` has the shape {values.shape}; give one for each row")
    taken = {own.casefold() for own in columns}
    while name.casefold() in taken:
        name += "_"
    columns[name] = _tables.column(values, argument)
    return name


def _warn_of_other_order(X: Data, y: Any) -> None:
    if _tables.library_of(X) != "pandas" or _tables.library_of(y) != "pandas" or X.index.equals(y.index):
        return
    if set(X.index) == set(y.index):
        warn("`X` and `y` have one index in two orders, and rows are paired by place; `y.loc[X.index]` pairs by index.")


def _target_arrays(y: Any) -> list[NDArray[Any]]:
    if y is None:
        raise InputError("this estimator requires y to be passed, but the target y is None")
    values = _tables.array(y)
    _tables.refuse_complex(values, "y")
    return [values] if values.ndim == 1 else Columns.of(y, "y").arrays


def _target_names(y: Any, count: int) -> list[str]:
    names = list(getattr(y, "columns", [getattr(y, "name", None)]))
    if len(names) == count and all(isinstance(name, str) and name.strip() for name in names):
        return names
    return ["y"] if count == 1 else [f"y{place}" for place in range(count)]


def _classes(labels: NDArray[Any]) -> NDArray[Any]:
    known = [label for label in labels.tolist() if not _tables.is_missing(label)]
    if any(isinstance(label, float) and not label.is_integer() for label in known):
        raise InputError("Unknown label type: `y` is continuous; use a Regressor, or give the labels as text")
    try:
        distinct = sorted(set(known))
    except TypeError:
        raise InputError("`y` mixes texts with other values; give all its labels one type") from None
    # A nullable column of numbers comes as objects, which scikit-learn's scorers refuse.
    is_text = any(isinstance(label, str) for label in distinct)
    return np.array(distinct, dtype=labels.dtype if is_text or labels.dtype != object else None)


Regressor.__module__ = Classifier.__module__ = "nntop"
