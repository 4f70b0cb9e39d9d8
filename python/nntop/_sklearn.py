"""What the estimators take from scikit-learn, which is optional. Without it they still fit and predict."""

from importlib.util import find_spec
from typing import TYPE_CHECKING

if TYPE_CHECKING or find_spec("sklearn") is not None:
    from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
    from sklearn.exceptions import DataConversionWarning, NotFittedError
else:
    DataConversionWarning = UserWarning

    class BaseEstimator: ...

    class ClassifierMixin: ...

    class RegressorMixin: ...

    class NotFittedError(ValueError, AttributeError): ...


__all__ = ["BaseEstimator", "ClassifierMixin", "DataConversionWarning", "NotFittedError", "RegressorMixin"]
