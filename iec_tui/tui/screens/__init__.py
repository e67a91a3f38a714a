"""Each screen turns keys into calls, and the latest results into lines."""
