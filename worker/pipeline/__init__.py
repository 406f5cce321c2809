"""The stages of research in plain Python, one folder each. They know neither Celery nor the database."""
