"""Labelled cases for the parts that judge meaning, where being right is a rate and not a promise."""
