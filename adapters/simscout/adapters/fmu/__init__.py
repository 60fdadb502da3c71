"""A Functional Mock-up Unit, simulated by FMPy."""
