"""Questions about past runs, and the pruning of what they no longer need."""
