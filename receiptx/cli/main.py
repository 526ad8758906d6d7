"""The `receiptx` program: turns the way in which a command ends into an exit status.

It imports next to nothing up front, so that an early Ctrl-C is silent too.
"""

import os
import signal
import sys

from receiptx.errors import NEEDS_WSL, ReceiptxError
from receiptx.system.debugging import DEBUG

_INTERRUPTED, _PIPE_CLOSED = 130, 141
"""128 and the number of SIGINT, and of SIGPIPE, which Windows lacks."""


def main() -> None:
    if sys.platform == "win32":
        sys.stderr.write(f"receiptx: {NEEDS_WSL}\n")
        sys.exit(ReceiptxError.exit_status)
    interrupted = False

    def interrupt(*_: object) -> None:
        nonlocal interrupted
        interrupted = True
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # A second Ctrl-C skips the clean-up.
        raise KeyboardInterrupt

    if signal.getsignal(signal.SIGINT) is not signal.SIG_IGN:
        signal.signal(signal.SIGINT, interrupt)
    try:
        status = _run()
    except (Exception, KeyboardInterrupt) as error:
        # Native libraries turn a KeyboardInterrupt into errors of their own.
        status = _INTERRUPTED if interrupted else _report(error)
    else:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        sys.exit(status)
    _end_progress()
    os._exit(status)  # A normal exit would flush to the output that has just failed.


def _run() -> int:
    if sys.stderr is None:  # Closed, so the next file opened would receive the messages.
        os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
        sys.stderr = os.fdopen(2, "w")
    if sys.stdout is None:
        raise ReceiptxError("standard output is closed")

    from receiptx.cli.commands import dispatch

    status = dispatch(sys.argv[1:])
    _end_progress()
    sys.stdout.flush()
    _flush_output()
    return status


def _report(error: BaseException) -> int:
    if isinstance(error, BrokenPipeError):
        return _PIPE_CLOSED

    from contextlib import suppress

    from receiptx.cli.pipes import warn

    with suppress(OSError, ValueError):
        _flush_output()
    if DEBUG:
        sys.excepthook(type(error), error, error.__traceback__)
    if isinstance(error, ReceiptxError):
        warn(str(error))
        return error.exit_status
    if isinstance(error, OSError) and error.strerror:
        warn(f"{error.filename}: {error.strerror}" if error.filename else error.strerror)
    elif isinstance(error, MemoryError):
        warn("out of memory")
    else:
        warn(f"internal error: {error!r:.300}. Set RECEIPTX_DEBUG=1 to see where.")
    return ReceiptxError.exit_status


def _flush_output() -> None:
    pipes = sys.modules.get("receiptx.cli.pipes")
    if pipes and pipes.standard_output.cache_info().currsize:
        output = pipes.standard_output()
        if not output.closed:
            output.flush()


def _end_progress() -> None:
    if terminal := sys.modules.get("receiptx.cli.terminal"):
        terminal.Bar.end_shown()
