"""Benchmarks that need nothing outside the repository. Run each as `python -m benchmarks.<name>`."""
