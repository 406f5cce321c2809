"""Formats that are typed as text."""
