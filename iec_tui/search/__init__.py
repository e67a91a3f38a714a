"""Proposing many candidates, and choosing the nine most worth a look."""
