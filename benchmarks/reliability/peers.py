"""The peers, from OpenTURNS and SALib. Each gives its runs and its estimate at each step."""

from functools import cache, partial
from importlib.metadata import version

import numpy as np
import openturns as ot
from openturns.experimental import ActiveLearningUFunction
from SALib.analyze import sobol as sobol_analysis
from SALib.sample import sobol as sobol_design
from scipy import special
from scipy.stats import qmc

from benchmarks.reliability.results import runs_needed, truth_of

VERSIONS = f"openturns {version('openturns')}, SALib {version('SALib')}"
_MAX_RUNS = 150
_SETTLED = 25
"""AK-MCS is ended once it has been right for so many runs, which can only favour it."""

ot.Log.Show(ot.Log.NONE)
# The default allows length scales of twice the design's width, too short for smooth functions.
ot.ResourceMap.SetAsScalar("GaussianProcessFitter-OptimizationUpperBoundScaleFactor", 100.0)


def _event(case):
    """The failure event over standard normal scores, and a list of its calls' sizes."""
    calls, width = [], len(case.inputs)

    def g(scores):
        calls.append(len(scores))
        return case.g(*case.values(np.clip(scores, -30, 30)).T)[:, None]

    function = ot.MemoizeFunction(ot.PythonFunction(width, 1, func_sample=g))
    step = ot.NonCenteredFiniteDifferenceGradient(1e-6, function.getEvaluation())
    function.setGradient(step)  # half the runs of the default, centred one
    output = ot.CompositeRandomVector(function, ot.RandomVector(ot.Normal(width)))
    return ot.ThresholdEvent(output, ot.Less(), 0.0), calls


def form(case, seed):
    """Abdo and Rackwitz's search, which is ended after 1, 2, 3 and more iterations."""
    start, trace = 0.01 * np.random.default_rng(seed).normal(size=len(case.inputs)), []
    ot.ResourceMap.SetAsScalar("Analytical-LimitStateToleranceFactor", 1e300)
    for iterations in 1, 2, 3, 4, 6, 8, 12, 20, 50:
        event, calls = _event(case)
        solver = ot.AbdoRackwitz()
        solver.setStartingPoint(start)
        solver.setMaximumIterationNumber(iterations)
        solver.setMaximumCallsNumber(100_000)
        solver.setCheckStatus(False)
        algorithm = ot.FORM(solver, event)
        try:
            algorithm.run()
            estimate = algorithm.getResult().getEventProbability()
        except (RuntimeError, TypeError):
            estimate = 0.0
        trace.append((sum(calls), estimate))
    return trace


def subset(case, seed):
    """Ever larger samples. Only the last one's runs count."""
    trace = []
    for size in 250, 500, 1000, 2000, 4000, 8000, 16_000:
        ot.RandomGenerator.SetSeed(seed * size)
        event, calls = _event(case)
        algorithm = ot.SubsetSampling(event)
        algorithm.setMaximumOuterSampling(1)
        algorithm.setBlockSize(size)
        algorithm.run()
        trace.append((sum(calls), algorithm.getResult().getProbabilityEstimate()))
    return trace


@cache
def _population(case):
    """A stand-in for AK-MCS's Monte Carlo population, which would need up to 1e10 points.

    It is that population thinned, in strata of the true `g`, and its weights give exactly the true
    probability. So AK-MCS has no sampling error, and candidates in every failure region.
    """
    rng, truth, size = np.random.default_rng(0), truth_of(case), 1600
    scores = rng.normal(size=(size, len(case.inputs)))
    mass, strata, weights = 1.0, [], []
    while mass > truth / 100:
        g = case.g(*case.values(scores).T)
        level = np.quantile(g, 0.25)
        strata.append(scores[g > level])
        weights += [mass / size] * len(strata[-1])
        scores, mass = np.resize(scores[g <= level], scores.shape), mass / 4
        for step in np.tile([0.5, 0.2], 6):
            moved = np.sqrt(1 - step**2) * scores + step * rng.normal(size=scores.shape)
            scores = np.where(case.g(*case.values(moved).T)[:, None] <= level, moved, scores)
    values, weights = case.values(np.vstack(strata)), np.array(weights)
    return values, weights * truth / weights[case.g(*values.T) < 0].sum()


def ak_mcs(case, seed, is_linear):
    """Kriging with the U function, until U is at least 2 everywhere.

    As published it has a constant trend and starts from 12 points of the distribution. The other
    form has a linear trend, and starts from points that are spread twice as wide.
    """
    values, weights = _population(case)
    width = values.shape[1]
    centre, scale = np.array([(x.mean(), x.std()) for x in case.marginals]).T
    population = ot.Sample((values - centre) / scale)
    size = width + 3 if is_linear else 12
    scores = special.ndtri(qmc.LatinHypercube(width, rng=seed).random(size))
    design = case.values(scores * (2 if is_linear else 1))
    basis = (ot.LinearBasisFactory if is_linear else ot.ConstantBasisFactory)(width).build()
    kernel = ot.SquaredExponential([1.5 * width**0.5] * width)
    if width > 10:
        kernel = ot.IsotropicCovarianceModel(ot.SquaredExponential([10.0]), width)
    kernel.setNuggetFactor(1e-9)
    solver = ot.TNC()
    solver.setCheckStatus(False)
    first, trace, criterion = kernel, [], ActiveLearningUFunction(0.0, 2.0)
    while len(design) <= _MAX_RUNS:
        g = case.g(*design.T)[:, None]
        is_refit = not trace or len(design) % (2 if len(design) < 40 else 8) == 0
        fits = []
        for start in [kernel, first] if is_refit else [kernel]:  # either may end in a poor optimum
            fitter = ot.GaussianProcessFitter((design - centre) / scale, g / g.std(), start, basis)
            fitter.setOptimizeParameters(is_refit)
            fitter.setOptimizationAlgorithm(solver)
            fitter.run()
            fits.append(fitter.getResult())
        fit = max(fits, key=lambda fit: fit.getOptimalLogLikelihood())
        kernel, regression = fit.getCovarianceModel(), ot.GaussianProcessRegression(fit)
        regression.run()
        means = np.ravel(regression.getResult().getMetaModel()(population))
        trace.append((len(design), float(weights[means < 0].sum())))
        criterion.setGaussianProcessRegression(regression.getResult())
        nearest = np.argsort(np.abs(means))[:2500]  # the variance is slow, and U is large elsewhere
        nearest = np.union1d(nearest, np.arange(len(design) % 20, len(means), 20))
        u = np.abs(np.ravel(criterion(population.select(nearest.tolist()))))
        u[(values[nearest, None, 0] == design[:, 0]).any(axis=1)] = np.inf
        needed = runs_needed(case, trace)
        # A wrong answer is never accepted, where the published rule would often stop too early.
        if needed and (u.min() >= 2 or len(design) - needed >= _SETTLED):
            break
        design = np.vstack([design, values[nearest[u.argmin()]]])
    return trace


def salib(case, seed):
    """Saltelli's design on a scrambled Sobol sequence, without second-order indices."""
    width, trace = len(case.inputs), []
    problem = {"num_vars": width, "names": list(map(str, range(width))), "bounds": [[0, 1]] * width}
    shares = sobol_design.sample(problem, 2**14, calc_second_order=False, seed=seed)
    g = case.g(*case.values(special.ndtri(shares)).T)
    for size in 2 ** np.arange(4, 15):
        runs = int(size) * (width + 2)
        found = sobol_analysis.analyze(problem, g[:runs], calc_second_order=False, num_resamples=2)
        trace.append((runs, [*found["S1"], *found["ST"]]))
    return trace


PEERS = {
    "ak-mcs": partial(ak_mcs, is_linear=False),
    "ak-mcs-linear": partial(ak_mcs, is_linear=True),
    "form": form,
    "subset": subset,
    "salib": salib,
}
