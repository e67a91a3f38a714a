"""From rows to dots, shades, thumbnails and tables."""
