"""Workbooks and presentations, and what the readers of all office formats share.

The usual libraries lose what a quote depends on: python-docx drops tracked insertions, and openpyxl does not apply
number formats. So these readers work on the XML itself.
"""
