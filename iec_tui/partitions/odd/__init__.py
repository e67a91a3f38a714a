"""The parts of the model that says which rows are odd."""
