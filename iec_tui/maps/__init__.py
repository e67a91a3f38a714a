"""Neighbour maps: a distance, the nearest rows under it, their layout, and the place of any other row."""
