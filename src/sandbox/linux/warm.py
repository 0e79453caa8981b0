"""Holds a starting Python at its last step, and lets a fork go on from there for each case.

Python imports this as `sitecustomize` just before it opens the solution. A fork simply returns
from the import, so the interpreter itself runs the solution and exits, as after a cold start.
"""

import os
import sys

LAUNCHER = 3
STDIO = (0, 1, 2)
COULD_NOT_FORK = b"\xff" * 32


def serve() -> None:
    """Returns only in a fork, with the case's descriptors in place."""
    loaded = len(sys.modules)
    import _signal  # type: ignore[import-not-found]
    import _socket

    launcher = _socket.socket(_socket.AF_UNIX, _socket.SOCK_STREAM, 0, LAUNCHER)
    # A signal that a solution sends to its whole group must not reach us.
    usual_mask = _signal.pthread_sigmask(_signal.SIG_SETMASK, _signal.valid_signals())
    launcher.send(b"!")
    while True:
        # The kernel hands out the lowest free numbers, so the next case's arrive as 0, 1 and 2.
        for descriptor in STDIO:
            os.close(descriptor)
        if not launcher.recvmsg(1, _socket.CMSG_LEN(4 * len(STDIO)))[0]:
            break
        try:
            pid = os.fork()
        except OSError:
            launcher.send(COULD_NOT_FORK)
            break
        if pid == 0:
            launcher.close()
            # The solution must not find loaded what only this loop has needed.
            for name in list(sys.modules)[loaded:]:
                del sys.modules[name]
            _signal.pthread_sigmask(_signal.SIG_SETMASK, usual_mask)
            return
        _, status, usage = os.wait4(pid, 0)
        cpu = int((usage.ru_utime + usage.ru_stime) * 1e6)
        reply = (status, cpu, usage.ru_maxrss, int(has_children()))
        launcher.send(b"".join(number.to_bytes(8, sys.byteorder) for number in reply))
    os._exit(1)


def has_children() -> bool:
    """Whether the solution left a process behind. The launcher ends those, and us with them."""
    any_kind = 0x40000000
    try:
        os.waitpid(-1, os.WNOHANG | any_kind)
    except ChildProcessError:
        return False
    return True


def main() -> None:
    """Removes every trace of this module, and lets the real one run if there is one."""
    folder, _, others = os.environ["PYTHONPATH"].partition(":")
    if others:
        os.environ["PYTHONPATH"] = others
    else:
        del os.environ["PYTHONPATH"]
    sys.path.remove(folder)
    sys.path_importer_cache.pop(folder, None)
    itself = sys.modules.pop("sitecustomize")
    try:
        __import__("sitecustomize")
    finally:
        # An error goes on to `site` in each fork, which treats it as it would have anyway.
        serve()
        del itself


main()
