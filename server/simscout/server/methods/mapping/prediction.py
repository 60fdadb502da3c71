"""A study's map at any points, from its trials alone."""

import pickle
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from simscout.problem.problem import Problem
from simscout.problem.tables import read_table
from simscout.server.methods.auto import Auto
from simscout.server.methods.history import History
from simscout.server.methods.mapping.candidates import draw_candidates
from simscout.server.methods.mapping.look_ahead import LookAhead
from simscout.server.methods.mapping.sampler import Sampler
from simscout.server.methods.registry import read_method
from simscout.server.models.classifiers.chain import Chain
from simscout.server.models.cube import Floats
from simscout.server.models.gp.kernel import SolvedProcess

if TYPE_CHECKING:
    from simscout.server.methods.mapping.fitting import FittedMap

_SAMPLE = 8192


@dataclass(frozen=True)
class MapPrediction:
    probabilities: Floats
    """A row for each point, with a column for each of the history's classes."""
    error: float | None
    """The share of the allowed space that may be labelled wrongly; None with one class."""


def predict_map(history: History, rows: Floats, classifier: str, seed: int) -> MapPrediction:
    """`classifier` is "gp", "svm", "logistic", or "" for the one that the study's method uses."""
    classes = len(history.classes)
    if not history.has_boundary:
        return MapPrediction(np.ones((len(rows), classes)), None)
    fitted = _fit(pickle.dumps(history), _sampler(history.problem, classifier), seed)
    if not len(rows):
        return MapPrediction(np.empty((0, classes)), fitted.error)
    return MapPrediction(fitted.classifier.probabilities(history.cube.features(rows)), fitted.error)


def solved_map(history: History, seed: int) -> Chain[SolvedProcess]:
    """The map's Gaussian processes, which stand in for a study's SVM or logistic regression."""
    if not history.has_boundary:
        return Chain([], (0,))
    fitted = _fit(pickle.dumps(history), _sampler(history.problem, ""), seed)
    if fitted.classifier is not fitted.gp:
        fitted = _fit(pickle.dumps(history), _sampler(history.problem, "gp"), seed)
    return Chain([process.solved() for process in fitted.gp.processes], fitted.gp.outcomes)


@lru_cache(maxsize=1)
def _fit(history: bytes, sampler: Sampler, seed: int) -> "FittedMap":
    """A picture or a long table takes several calls on one history, whose pickle is the key."""
    sample = draw_candidates(pickle.loads(history), _SAMPLE, np.random.default_rng(seed))
    fitted = sampler.fit(sample, {})
    assert fitted  # there are two classes
    return fitted


def _sampler(problem: Problem, classifier: str) -> Sampler:
    """A sampler whose model is the one asked for."""
    if classifier:
        return read_table(Sampler, {"classifier": classifier}, "")
    method = read_method(problem)
    if isinstance(method, Auto):
        return LookAhead()
    return method if isinstance(method, Sampler) else Sampler()
