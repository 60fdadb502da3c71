"""The region that requirements on parameters allow: points near it, in it, and uniform over it."""
