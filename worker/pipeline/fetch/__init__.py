"""From a URL to bytes, politely and within limits."""
