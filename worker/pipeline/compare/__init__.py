"""What changed between two runs, by rules alone."""
