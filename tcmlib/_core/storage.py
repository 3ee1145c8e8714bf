"""The format version of pickled models."""

from typing import Any

from sklearn.base import BaseEstimator

_STAMP = "_tcmlib_format"


class Versioned(BaseEstimator):
    """Stamps a pickle with its format version, and refuses one from a later release."""

    _format_version = 1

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
