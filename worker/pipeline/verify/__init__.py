"""Checks of a claim against the words of its source."""
