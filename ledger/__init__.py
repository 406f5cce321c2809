"""The record types, their tables, and every query."""
