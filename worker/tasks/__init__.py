"""Celery and the ledger: units, leases, joins and epochs."""
