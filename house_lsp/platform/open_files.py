"""How many files a process may have open. macOS starts with a limit of 256, and Linux with one of 1,024."""

import sys
from contextlib import suppress

_FOR_OTHER_USES = 200


def allow_open_files(count: int) -> None:
    """Make room for so many more, as far as the system lets a process do that by itself."""
    if sys.platform != "win32" and count:
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = count + _FOR_OTHER_USES if hard == resource.RLIM_INFINITY else min(hard, count + _FOR_OTHER_USES)
        if soft != resource.RLIM_INFINITY and soft < wanted:
            with suppress(ValueError, OSError):
                resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
