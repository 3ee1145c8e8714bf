"""Download the full challenge sets. This is the only code in tcmlib that uses the network."""

from http.client import HTTPException
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from scipy import sparse

from tcmlib._io.cache import cache_folder
from tcmlib.datasets._catalogue import PACKAGED_DATASETS, FullSet
from tcmlib.datasets._files import RawData, numbered_features, write_raw


def download_path(name: str) -> Path:
    """Where the download is kept."""
    return cache_folder() / "datasets" / f"{name}.npz"


def download(name: str, expected: FullSet) -> None:
    """Fetch a full set, and keep it if it has the size and classes that the paper reports."""
    from sklearn.datasets import fetch_openml

    try:
        # Only the checked copy is kept, so that a wrong download cannot outlive this call.
        # The default parser fails on the labels {-1, 1} under pandas 3.1.
        with TemporaryDirectory() as scratch:
            fetched = fetch_openml(
                data_id=expected.openml_id, as_frame=False, parser="liac-arff", data_home=scratch
            )
    except (OSError, HTTPException) as error:
        advice = (
            "Try again with a network connection, or copy the file from a computer that has it "
            f"to {download_path(name)}."
        )
        if name in PACKAGED_DATASETS:
            advice += f" load_dataset({name!r}) gives its training part with no download."
        raise OSError(f"Could not download {name} from OpenML ({error}). {advice}") from error

    values = fetched.data.toarray() if sparse.issparse(fetched.data) else fetched.data
    values = np.asarray(values, dtype=np.float64)
    target = (np.asarray(fetched.target, dtype=np.float64) == 1).astype(np.intp)
    n_missing = np.count_nonzero(~np.isfinite(values))
    if values.shape != expected.shape or target.sum() != expected.n_positive or n_missing:
        raise ValueError(
            f"OpenML's dataset {expected.openml_id} is not the {name} of the paper, and was not "
            f"kept: it has shape {values.shape}, {target.sum()} positives and {n_missing} missing "
            f"values, where {expected.shape}, {expected.n_positive} and none were expected."
        )
    write_raw(download_path(name), RawData(values, target, numbered_features(values.shape[1])))
