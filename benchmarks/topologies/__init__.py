"""Choosing among three amplifiers: one study with `when`, against three studies and against peers.

docs/methods/topology-benchmarks.md has the method and the results.
"""
