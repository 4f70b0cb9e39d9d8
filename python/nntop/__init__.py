"""Small neural networks on tables, by the same rules and to the same bits as the `nntop` command.

`Regressor` and `Classifier` are scikit-learn estimators. `train` and `auto` take a whole table, as the command
does, and `load` opens a run or a model file; each gives a `Model`.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from ._core import VERSION as __version__

if TYPE_CHECKING:
    from ._estimators import Classifier, Regressor
    from ._messages import DataWarning, Error, FileError, InputError
    from ._model import Model, load
    from ._training import auto, train
else:
    # The command starts through this package too, and must not wait for NumPy and scikit-learn.
    _MODULES = {
        "_estimators": ("Classifier", "Regressor"),
        "_messages": ("DataWarning", "Error", "FileError", "InputError"),
        "_model": ("Model", "load"),
        "_training": ("auto", "train"),
    }

    def __getattr__(name: str) -> object:
        for module, names in _MODULES.items():
            if name in names:
                return getattr(import_module(f".{module}", __name__), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__


__all__ = [
    "Classifier",
    "DataWarning",
    "Error",
    "FileError",
    "InputError",
    "Model",
    "Regressor",
    "__version__",
    "auto",
    "load",
    "train",
]
