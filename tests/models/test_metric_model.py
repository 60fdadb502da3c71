import numpy as np
import pytest

from simscout.server.models.metric_model import PRIOR, fit_metrics
from simscout.server.models.scales import candidate_scales


@pytest.mark.parametrize(
    ("values", "bound", "is_logarithmic"),
    [
        ([0.5, 1e-4, 0.9], np.nan, True),
        ([0.5, 0.0, 0.9], np.nan, False),
        ([0.5, np.cos(np.pi / 2), 0.9], np.nan, False),
        ([0.5, np.cos(np.pi / 2), 0.9], 0.2, False),
        ([0.5, 1e-20, 1e-5], 1e-12, True),
    ],
)
def test_what_rounding_leaves_of_a_zero_counts_as_one(values, bound, is_logarithmic):
    first = candidate_scales(np.array([values]), np.array([[bound]])).knees[0].item()
    assert (first < 1e-3) == is_logarithmic


def test_settings_under_which_the_covariance_has_no_factor_are_mended():
    features = np.random.default_rng(0).random((40, 3))
    features[:, 0] = 1 - 1e-9 * features[:, 0]
    features[20:, 1:] = features[:20, 1:]
    values = np.sin(3 * features[:, 1:]).T + 2
    settings = np.tile(PRIOR.settings(3), (2, 1))
    settings[0, [0, 3]] = -3, -22  # no noise, and a length scale that magnifies rounding
    bounds, origin = np.full((2, 1), np.nan), np.zeros(3)
    model = fit_metrics(features, values, bounds, origin, np.ones(3), settings)
    beliefs = model.beliefs(features)
    misses = np.abs(beliefs.means - model.scales(values))
    assert (misses < 4 * beliefs.deviations).all()
