"""Extended attributes, such as Finder's tags, an access list or an SELinux label."""

import os
import sys
from contextlib import suppress

from house_lsp.platform import files

# These vouch for a file's bytes, so they can't hold for others.
_OF_THE_BYTES = ("security.capability", "security.ima", "security.evm")
_COPYFILE_ACL, _COPYFILE_XATTR = 1, 4


def copy_attributes(source: str, descriptor: int) -> None:
    """Give an open file the extended attributes of the file at `source`, as far as its disk and this user may."""
    with suppress(OSError), open(files.open_to_read(source), "rb") as original:
        if sys.platform == "linux":
            # `user.` comes before `system.`, whose access list may take away the right to write.
            for name in sorted(set(os.listxattr(original.fileno())).difference(_OF_THE_BYTES), reverse=True):
                with suppress(OSError):
                    os.setxattr(descriptor, name, os.getxattr(original.fileno(), name))
        elif sys.platform == "darwin":
            import ctypes  # Python has no call of its own for them there

            ctypes.CDLL(None).fcopyfile(original.fileno(), descriptor, None, _COPYFILE_ACL | _COPYFILE_XATTR)
