"""Design for yield: optimisation under requirements on statistics."""
