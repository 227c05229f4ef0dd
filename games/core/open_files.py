"""Raising the process's limit on open files, since each socket is one."""

from contextlib import suppress

OPEN_FILES = 10_240


def raise_open_file_limit() -> None:
    """macOS starts a process with room for 256 open files, and a class needs more."""
    with suppress(ImportError, OSError, ValueError):
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = OPEN_FILES if hard == resource.RLIM_INFINITY else min(hard, OPEN_FILES)
        if 0 <= soft < wanted:
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
