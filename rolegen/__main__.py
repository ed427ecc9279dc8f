"""The entry point of `rolegen` and of `python -m rolegen`."""

import gc


def run() -> None:
    """A run is short and makes few cycles, so looking for them, while it works and as it exits, is wasted time."""
    gc.disable()
    from rolegen.cli import main

    try:
        main()
    finally:
        gc.freeze()


if __name__ == "__main__":
    run()
