"""From queries to ranked sources."""
