"""What the estimators take from scikit-learn, which is optional. Without it they still fit, predict and score."""

from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING or find_spec("sklearn") is not None:
    from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
    from sklearn.exceptions import DataConversionWarning, NotFittedError
else:
    DataConversionWarning = UserWarning

    class BaseEstimator:
        def set_params(self, **params: Any) -> None:
            vars(self).update(params)

    class ClassifierMixin:
        def score(self, X: Any, y: Any) -> float:
            """The share of the rows whose class is right."""
            return float(np.mean(self.predict(X) == np.ravel(y)))

    class RegressorMixin:
        def score(self, X: Any, y: Any) -> float:
            """R², or its mean over several targets."""
            predicted = self.predict(X)
            actual = np.asarray(y, dtype=float).reshape(predicted.shape)
            squared_error = np.mean((predicted - actual) ** 2, axis=0)
            return float(np.mean(1 - squared_error / actual.var(axis=0)))

    class NotFittedError(ValueError, AttributeError): ...


__all__ = ["BaseEstimator", "ClassifierMixin", "DataConversionWarning", "NotFittedError", "RegressorMixin"]
