"""Which bag serves which measure."""

import numpy as np

from tcmlib._core.types import Floats, Labels
from tcmlib.measures._fast.bag import Bag
from tcmlib.measures._fast.centroid import CentroidBag
from tcmlib.measures._fast.knn import KNNBag
from tcmlib.measures._fast.ldc import LDCBag
from tcmlib.measures._fast.naive_bayes import NaiveBayesBag
from tcmlib.measures._fast.perceptron import PerceptronBag
from tcmlib.measures._fast.ridge import RidgeBag
from tcmlib.measures._fast.svm import SVMBag
from tcmlib.measures.base import Measure
from tcmlib.measures.centroid import CentroidMeasure
from tcmlib.measures.knn import KNNMeasure
from tcmlib.measures.ldc import LDCMeasure
from tcmlib.measures.naive_bayes import NaiveBayesMeasure
from tcmlib.measures.perceptron import PerceptronMeasure
from tcmlib.measures.ridge import RidgeMeasure
from tcmlib.measures.svm import SVMMeasure

_FAST_BAGS: dict[type, type[Bag]] = {
    KNNMeasure: KNNBag,
    CentroidMeasure: CentroidBag,
    LDCMeasure: LDCBag,
    NaiveBayesMeasure: NaiveBayesBag,
    PerceptronMeasure: PerceptronBag,
    SVMMeasure: SVMBag,
    RidgeMeasure: RidgeBag,
}
_DEFINING_METHODS = {"nonconformity", "extended_scores"}


def prepare_bag(measure: Measure, X: Floats, y: Labels, classes: Labels, n_jobs: int | None) -> Bag:
    """The training rows, ready to rank new ones by the measure's fastest exact path."""
    # A subclass with its own definition must not inherit a shortcut to another one.
    author = next(base for base in type(measure).__mro__ if vars(base).keys() & _DEFINING_METHODS)
    codes = np.searchsorted(classes, y)
    return _FAST_BAGS.get(author, Bag).build(measure, X, codes, classes, n_jobs)
