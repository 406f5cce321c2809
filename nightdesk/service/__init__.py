"""Every use case, typed and without printing. The command line and the Python interface are shells over these."""
