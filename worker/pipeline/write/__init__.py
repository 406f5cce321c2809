"""From findings to a reviewed draft."""
