"""Fitting simulated curves to measured ones. `method` has the algorithm."""
