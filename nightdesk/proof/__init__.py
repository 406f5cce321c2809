"""Let a reader check a run: explain a finding, export the evidence, audit an export."""
