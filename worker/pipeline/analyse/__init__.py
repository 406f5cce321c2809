"""From checked findings to themes, contradictions and confidence."""
