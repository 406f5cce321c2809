"""The client for OpenAI-compatible models."""
