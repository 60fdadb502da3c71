"""Estimates of statistics for one fixed design, in a study with no [parameters]."""
