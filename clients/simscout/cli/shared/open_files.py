"""The limit on open files, which a shell commonly sets at only 1,024."""

import sys
from contextlib import suppress


def allow_open_files(count: int) -> None:
    """Raise the limit to `count`, or as near as the system lets a user."""
    if sys.platform == "win32":  # which has no such limit
        return
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    most = count if hard == resource.RLIM_INFINITY else min(count, hard)
    if soft != resource.RLIM_INFINITY and soft < most:
        with suppress(ValueError):  # macOS has a ceiling below its hard limit
            resource.setrlimit(resource.RLIMIT_NOFILE, (most, hard))
