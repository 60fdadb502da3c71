"""Runs that each method needs to fit a curve. docs/methods/calibration.md has the results."""
