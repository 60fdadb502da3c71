"""Structure search: evolve networks, clean one up, freeze it and tune its values."""
