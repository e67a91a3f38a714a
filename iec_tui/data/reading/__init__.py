"""From files and frames, as people saved them, to blocks of values."""
