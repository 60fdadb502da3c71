"""A package, so that the studies and their server end with its tests."""
