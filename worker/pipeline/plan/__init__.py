"""From a question to dimensions and queries, and from a finished cycle to the next."""
