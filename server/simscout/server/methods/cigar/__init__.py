"""CIGAR: a genetic algorithm that is injected with cases from earlier studies."""
