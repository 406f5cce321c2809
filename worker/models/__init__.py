"""The chat client and the small learned models."""
