"""The napgnn command."""

import os
import signal
import sys

from . import _core


def main() -> None:
    # Python's own handlers would only set a flag, or hide a closed pipe.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    sys.exit(_core.run_command([b"napgnn", *map(os.fsencode, sys.argv[1:])]))


if __name__ == "__main__":
    main()
