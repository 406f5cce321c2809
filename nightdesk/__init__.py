"""Nightdesk: overnight research in which every statement leads to a stored source."""
