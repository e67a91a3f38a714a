"""One module for each format of file or folder. `known.py` is the table of them."""
