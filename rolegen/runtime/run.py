"""The hook's entry point: `python3 -IS run.py CLIENT`, with the event on standard input.

Any failure exits non-zero; the hook's shell command decides whether that blocks the call.
"""

import os
import sys

if __name__ == "__main__":
    _home = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
    sys.path.append(_home)
    try:
        __import__("guard.hook").hook.main(os.path.dirname(_home), sys.argv[1])
    except Exception as error:
        sys.exit(f"{type(error).__name__}: {error}")
