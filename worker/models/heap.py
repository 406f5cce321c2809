"""Give the system back the memory that this process has freed."""

import ctypes


def release_freed_memory() -> None:
    """glibc keeps it otherwise, and loading or running a model frees tens of megabytes."""
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)
