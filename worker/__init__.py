"""The research stages as plain Python, and the Celery tasks that run them."""
