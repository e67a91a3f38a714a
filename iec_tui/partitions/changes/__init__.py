"""Finding where a table changed in time."""
