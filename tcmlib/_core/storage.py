"""A model's state: the format version of its pickle, and updates that fail cleanly."""

from collections.abc import Callable
from functools import cache, wraps
from typing import Any, TypeVar, cast

from sklearn.base import BaseEstimator

_STAMP = "_tcmlib_format"
_Method = TypeVar("_Method", bound=Callable[..., Any])


class Versioned(BaseEstimator):
    """Stamps a pickle with its format version, and refuses one from a later release."""

    _format_version = 1

    @classmethod
    @cache
    def _get_param_names(cls) -> list[str]:
        # scikit-learn would read the signature again for each clone and each get_params.
        return super()._get_param_names()

    def __getstate__(self) -> dict[str, Any]:
        return {**super().__getstate__(), _STAMP: self._format_version}

    def __setstate__(self, state: dict[str, Any]) -> None:
        state = dict(state)
        version = state.pop(_STAMP)
        if version > self._format_version:
            raise ValueError(
                f"This {type(self).__name__} was saved in format {version}, and this tcmlib reads "
                f"formats up to {self._format_version}. Upgrade tcmlib to open it."
            )
        super().__setstate__(state)


def all_or_nothing(method: _Method) -> _Method:
    """Leave a model as it was if the method raises. It must rebind attributes, not alter them."""

    @wraps(method)
    def restoring(self: Any, *args: Any, **kwargs: Any) -> Any:
        before = dict(vars(self))
        try:
            return method(self, *args, **kwargs)
        except BaseException:
            self.__dict__ = before
            raise

    return cast(_Method, restoring)
