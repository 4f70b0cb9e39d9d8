"""The `nntop` command."""

import os
import signal
import sys

from nntop import _core


def main() -> int:
    # Python would act on Ctrl-C only when the command returned.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    # A trainer is a process of its own. With `-m nntop` it would import from the working directory.
    return _core.command_line(sys.argv[1:], [sys.executable, os.path.abspath(__file__)])


if __name__ == "__main__":
    sys.exit(main())
