"""A matrix: the same columns for many rows, each cell from a checked quote about its own row."""
