"""The entry point of `rolegen` and of `python -m rolegen`."""

import gc
import sys


def run() -> None:
    """Run the command line without the cyclic garbage collector.

    A command is short and creates few reference cycles, so collecting them would only slow it down. `gc.freeze` also
    skips the collection at exit.
    """
    gc.disable()
    sys.setswitchinterval(0.0002)  # By default, a thread that reads from git would wait 5 ms for each piece.
    from rolegen.cli import main

    try:
        main()
    finally:
        gc.freeze()


if __name__ == "__main__":
    run()
