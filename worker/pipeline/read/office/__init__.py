"""Workbooks and presentations, and what the readers of all office formats share."""
