"""One module for each search service, registered by entry point."""
