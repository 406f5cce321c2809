"""From a finished run to its files, and from many runs to the digest."""
