"""What every call to an outside service goes through: sharing, pacing and waiting."""
