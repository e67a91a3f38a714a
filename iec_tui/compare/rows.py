"""TEMPORARY: moved to paging.py."""

from iec_tui.compare.paging import *  # noqa: F403
