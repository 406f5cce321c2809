"""The records that stages pass to each other. Nothing here imports database code."""
