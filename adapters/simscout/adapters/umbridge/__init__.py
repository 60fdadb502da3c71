"""A model behind a UM-Bridge server."""
