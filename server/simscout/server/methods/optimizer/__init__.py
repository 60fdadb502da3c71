"""The optimiser behind `auto`. `proposing` has the outline of one step."""
