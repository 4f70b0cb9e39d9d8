"""scikit-learn estimators. Each puts X, y and any groups into one table, and trains on that as the command would."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core, _tables, _training
from ._messages import InputError, in_estimator, warn
from ._model import Model, Path, Texts
from ._options import check_columns, estimator_seed, estimator_threads, texts
from ._progress import Progress
from ._sklearn import BaseEstimator, ClassifierMixin, DataConversionWarning, NotFittedError, RegressorMixin
from ._tables import Categorical, Column, Columns, Data

if TYPE_CHECKING:
    from typing_extensions import Self
# Each of the algorithm's settings is a parameter, under the name that scikit-learn gives one within another.
_SETTING = "settings__"


@dataclass(kw_only=True, eq=False, repr=False)
class _Estimator(BaseEstimator):  # type: ignore[misc]
    """The arguments of both estimators."""

    auto: bool = False
    effort: float | None = None
    recipes: Texts = None
    distil: bool | None = None

    inputs: Texts = None
    ignore: Texts = None
    as_: Mapping[str, str] | None = None
    weights: str | None = None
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
    init: Path | Model | None = None
    genetic: bool | None = None
    members: int | None = None
    increasing: Texts = None
    decreasing: Texts = None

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
    progress: Progress = None

    random_state: int | np.random.RandomState | None = None
    n_jobs: int | None = None

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        settings = (self.settings if deep and isinstance(self.settings, Mapping) else {}).items()
        return self._arguments() | {_SETTING + name: value for name, value in settings}

    def set_params(self, **params: Any) -> "Self":
        """Also takes `settings__NAME`, so that a search can vary any setting of the algorithm."""
        settings = {name.removeprefix(_SETTING): params.pop(name) for name in list(params) if name.startswith(_SETTING)}
        super().set_params(**params)
        if settings:
            self.settings = {**(self.settings or {}), **settings}
        return self

    @property
    def loss_curve_(self) -> list[float]:
        """The training loss after each epoch. `model_.history` has the validation loss too."""
        return [train for _, train, _ in self._fitted()._history]

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        """What a notebook shows: once it is fitted, its verdict and its figures."""
        shown = {"text/plain": repr(self)}
        return shown | {"text/html": self.model_._repr_html_()} if self.__sklearn_is_fitted__() else shown

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.string = True
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "model_")

    def _arguments(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def _options(self, columns: Mapping[str, Column]) -> dict[str, Any]:
        """The arguments as the command's options, with the defaults that scikit-learn's users count on."""
        options = self._arguments()
        check_columns(options, columns)
        options["seed"] = _either(options, "seed", "random_state", estimator_seed)
        options["threads"] = _either(options, "threads", "n_jobs", estimator_threads)
        if self.inputs is None:
            options["inputs"] = _places(columns, but=self._columns_with_other_jobs())
        if self.split is None:
            options["test"] = "none"
        if self.outliers is None:
            options["outliers"] = "keep"
        return options

    def _columns_with_other_jobs(self) -> list[str]:
        by_split = self.split.removeprefix("column:") if isinstance(self.split, str) else None
        return [
            name for job in (self.group, self.weights, getattr(self, "sigma", None), by_split) for name in texts(job)
        ]

    def _fit(
        self,
        X: Data,
        y: Any,
        targets: list[NDArray[Any]],
        sample_weight: ArrayLike | None,
        groups: ArrayLike | None,
        **of_task: Any,
    ) -> None:
        given = Columns.of(X, "X")
        arrays = given.arrays if given.names is None else [_typed(values) for values in given.arrays]
        if not arrays:
            raise InputError(f"`X` has 0 feature(s) (shape={np.shape(X)}) while a minimum of 1 is required.")
        rows = len(arrays[0])
        if rows == 1:
            raise InputError("`X` has 1 sample, which is too few to learn from; give a row for each example")
        _warn_of_other_order(X, y)
        columns = _named_columns(given.names, arrays)
        options = self._options(columns) | of_task
        named_targets = zip(_target_names(y, len(targets)), targets, strict=True)
        options["target"] = [_add_column(columns, name, "y", values, rows) for name, values in named_targets]
        for argument, option, values in (("sample_weight", "weights", sample_weight), ("groups", "group", groups)):
            if values is None:
                continue
            if options[option] is not None:
                raise InputError(f"`{argument}` and `{option}` say the same thing; give one of them")
            options[option] = _add_column(columns, argument, argument, _tables.array(values), rows)
        running = {name: options.pop(name) for name in ("out", "threads", "progress")}
        is_auto = bool(options.pop("auto"))
        options.pop("class_weight", None)

        table = _core.Table.from_columns("X", list(columns.items()))
        with in_estimator():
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
    `out`, `threads` and `progress` are as in `nntop.train`. `random_state` and `n_jobs` are scikit-learn's names
    for `seed` and `threads`.

    Every column of X is an input, and may have text or missing cells. Some rows are held out to stop on, unless
    `folds` or `auto` is given, and none to test on, unless `split` asks for them.

    Attributes:
        model_: The `Model`, with its `verdict`, its `summary`, `optimise`, `export` and `report`.
        loss_curve_: The training loss after each epoch.
    """

    target_scale: str | None = None
    target_transform: str | None = None
    sigma: str | None = None

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags

    def fit(
        self, X: Data, y: Any, sample_weight: ArrayLike | None = None, *, groups: ArrayLike | None = None
    ) -> "Regressor":
        """Rows that share a value of `groups` stay on one side of every split."""
        self._fit(X, y, [np.asarray(target) for target in _target_arrays(y)], sample_weight, groups, task="regression")
        return self

    def predict(self, X: Data) -> NDArray[np.float64]:
        """A number for each row, or with several targets a row of numbers."""
        with in_estimator():
            return self._fitted()._values(self._table(X))

    def predict_interval(self, X: Data, interval: float = 0.9) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """The low and the high ends that hold this share of the true values, each shaped as in `predict`."""
        return self._fitted()._interval(self._table(X), interval)


@dataclass(kw_only=True, eq=False, repr=False)
class Classifier(ClassifierMixin, _Estimator):  # type: ignore[misc]
    """Predicts a class, with calibrated probabilities.

    The arguments and `model_` are as in `Regressor`. `class_weight` is scikit-learn's name for `class_weights`.

    Attributes:
        classes_: The distinct values of y, in the order of `predict_proba`.
    """

    class_weights: str | Mapping[Any, float] | None = None
    class_weight: str | Mapping[Any, float] | None = None
    coding: tuple[float, float] | None = None
    positive: object = None
    threshold: float | None = None
    sensitivity: float | None = None

    def fit(
        self, X: Data, y: Any, sample_weight: ArrayLike | None = None, *, groups: ArrayLike | None = None
    ) -> "Classifier":
        """Rows that share a value of `groups` stay on one side of every split."""
        targets = _target_arrays(y)
        if len(targets) != 1:
            raise InputError(f"`y` has {len(targets)} columns, and a Classifier takes one column of labels")
        if np.ndim(_tables.array(y)) == 2:
            message = "A column-vector y was passed when a 1d array was expected"
            warnings.warn(message, DataConversionWarning, stacklevel=2)
        classes = _classes(targets[0])
        weights = _either(self._arguments(), "class_weights", "class_weight", lambda weights: weights)
        if isinstance(weights, Mapping):
            # A fold may lack a class.
            weights = {label: weight for label, weight in weights.items() if self.class_weights or label in classes}
        # A class is one whatever it is called, even `NA`.
        kept = [*texts(self.not_missing), *(label for label in classes.tolist() if isinstance(label, str) and label)]
        of_task = {"task": "classification", "class_weights": weights or None, "not_missing": kept}
        self._fit(X, y, targets, sample_weight, groups, **of_task)
        self.classes_ = classes
        if lost := np.delete(classes, list(self._places().values())).tolist():
            warn(f"It will never predict {lost}, which it took for a missing value or for another class's spelling.")
        return self

    def predict(self, X: Data) -> NDArray[Any]:
        """The likeliest class of each row or, of two classes, the one that the threshold decides on."""
        with in_estimator():
            labels = self._fitted()._values(self._table(X))
        places = dict(zip(self.model_.labels, self._places().values(), strict=True))
        return self.classes_[[places[label] for label in labels]]

    def predict_proba(self, X: Data) -> NDArray[np.float64]:
        """For each row, the probability of each of `classes_`."""
        with in_estimator():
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


def _either(options: dict[str, Any], own: str, of_sklearn: str, convert: Callable[[Any], Any]) -> Any:
    """The value of an argument that has a second name, which it takes out of the options."""
    value = options.pop(of_sklearn)
    if value is None:
        return options[own]
    if options[own] is not None:
        raise InputError(f"`{of_sklearn}` and `{own}` say the same thing; give one of them")
    return convert(value)


def _places(columns: Mapping[str, Column], but: list[str]) -> list[str]:
    """As ranges, since a lone number could be taken for another column's name."""
    return [f"{place}-{place}" for place, name in enumerate(columns, 1) if name not in but]


def _typed(values: NDArray[Any]) -> NDArray[Any]:
    """In a frame, plain words and codes such as `007` are categories. Dates and `1.5 kg` are read as in a file."""
    if values.dtype.kind not in "OU":
        return values
    known = [cell for cell in values.tolist() if not _tables.is_missing(cell)]
    are_codes = bool(known) and all(isinstance(cell, str) and cell.isalnum() for cell in known)
    return values.view(Categorical) if are_codes else values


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
