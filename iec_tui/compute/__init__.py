"""Passes over rows: the reduction contract, and what runs it."""
