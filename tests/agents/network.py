"""A network that has only loopback, where `unshare -n` works. Run as a program, this file holds one open."""

import fcntl
import socket
import struct
import subprocess
import sys
from contextlib import contextmanager

_SET_INTERFACE_FLAGS, _UP = 0x8914, 1


@contextmanager
def private_network():
    """Gives a socket that listens inside, and the words that start a command there."""
    if subprocess.run("unshare -n true", shell=True, capture_output=True).returncode:
        yield socket.create_server(("127.0.0.1", 0)), []
        return
    ours, theirs = socket.socketpair()
    with ours, subprocess.Popen(["unshare", "-n", sys.executable, "-I", __file__], stdin=theirs) as holder:
        theirs.close()
        try:
            _, (descriptor,), *_ = socket.recv_fds(ours, 1, 1)
            yield socket.socket(fileno=descriptor), ["nsenter", f"--net=/proc/{holder.pid}/ns/net"]
        finally:
            holder.kill()


if __name__ == "__main__":
    fcntl.ioctl(socket.socket(), _SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", _UP))
    listener, parent = socket.create_server(("127.0.0.1", 0)), socket.socket(fileno=0)
    socket.send_fds(parent, [b"."], [listener.fileno()])
    parent.recv(1)
