"""From snapshots to scored passages, and from passages to findings."""
