"""Rules that put rows into groups, and ways to find such rules."""
