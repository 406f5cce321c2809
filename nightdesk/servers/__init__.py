"""Real Postgres and Valkey, started for a workspace that names no servers of its own."""
