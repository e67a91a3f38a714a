"""Widgets draw what they are given, and hold no table or worker."""
