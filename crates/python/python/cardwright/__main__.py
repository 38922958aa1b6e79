"""The `cardwright` command."""

import signal
import sys
from typing import TYPE_CHECKING

from . import _native

if TYPE_CHECKING:
    from .options import Dispatcher


def main() -> int:
    # Python's own handler would run only once the command had returned.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.run_command(["cardwright", *sys.argv[1:]])


def connect(address: str) -> "Dispatcher":
    """Is called by the command, for `--cluster`."""
    from .ray import Cluster

    dispatcher = Cluster(address).dispatcher([])
    # Ray has just set a handler in Python.
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    return dispatcher


if __name__ == "__main__":
    sys.exit(main())
