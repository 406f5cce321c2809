"""Give the system back the memory that this process has freed."""

import ctypes

_LIBC = ctypes.CDLL(None)


def release_freed_memory() -> None:
    """glibc would keep it, and loading or running a model frees tens of megabytes."""
    if trim := getattr(_LIBC, "malloc_trim", None):
        trim(0)
