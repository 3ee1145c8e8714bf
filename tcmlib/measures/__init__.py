"""Nonconformity measures: the offline paper's six, ridge, two wrappers, and tools for more."""

from tcmlib.measures.base import Measure
from tcmlib.measures.centroid import CentroidMeasure
from tcmlib.measures.check import MeasureError, check_measure
from tcmlib.measures.knn import KNNMeasure
from tcmlib.measures.ldc import LDCMeasure
from tcmlib.measures.naive_bayes import NaiveBayesMeasure
from tcmlib.measures.perceptron import PerceptronMeasure
from tcmlib.measures.ridge import RidgeMeasure
from tcmlib.measures.svm import SVMMeasure
from tcmlib.measures.wrappers import EstimatorMeasure, TransformedMeasure

__all__ = [
    "ALL_MEASURES",
    "ALL_MEASURE_TITLES",
    "MEASURES",
    "MEASURE_TITLES",
    "CentroidMeasure",
    "EstimatorMeasure",
    "KNNMeasure",
    "LDCMeasure",
    "Measure",
    "MeasureError",
    "NaiveBayesMeasure",
    "PerceptronMeasure",
    "RidgeMeasure",
    "SVMMeasure",
    "TransformedMeasure",
    "check_measure",
]

#: The paper's six measures, by the short names that the command line and the notebooks use.
MEASURES: dict[str, type[Measure]] = {
    "knn": KNNMeasure,
    "nc": CentroidMeasure,
    "ldc": LDCMeasure,
    "nb": NaiveBayesMeasure,
    "kp": PerceptronMeasure,
    "svm": SVMMeasure,
}

#: Their names in tables and figures.
MEASURE_TITLES = {
    "knn": "k-NN",
    "nc": "Centroid",
    "ldc": "LDC",
    "nb": "Naive Bayes",
    "kp": "Perceptron",
    "svm": "SVM",
}

#: Every built-in measure that has a short name: the paper's six, and ridge.
ALL_MEASURES: dict[str, type[Measure]] = MEASURES | {"ridge": RidgeMeasure}

#: Their names in tables and figures.
ALL_MEASURE_TITLES = MEASURE_TITLES | {"ridge": "Ridge"}
