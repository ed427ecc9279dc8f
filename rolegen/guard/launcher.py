"""rolegen's guard. `start.sh` runs it as `python3 -IS run.py CLIENT`, with the event on standard input.

`PARTS` maps the name of each module to its source. A module is imported only when needed, and its bytecode is cached,
so the check before an edit stays fast. Any failure exits non-zero, and `start.sh` decides whether that blocks.
"""

import os
import sys

PACKAGE = "rolegen_guard"
PARTS: "dict[str, str]" = {}

# These classes are taken from existing objects, because importing `importlib` would slow down every edit.
SourceFileLoader = type(globals()["__loader__"])
ModuleSpec = type(sys.__spec__)


class PartLoader(SourceFileLoader):  # type: ignore[misc, valid-type]
    """Loads a module from `PARTS` as if it were a file next to this one, with the same modification time."""

    def get_data(self, path: str) -> bytes:
        if path == self.path:
            return PARTS[self.name].encode()
        return bytes(super().get_data(path))

    def set_data(self, path: str, data: bytes, **options: int) -> None:
        super().set_data(path, data, **options)
        # The cache ignores itself, so that it is not committed from a branch that has no guard.
        super().set_data(os.path.join(os.path.dirname(path), ".gitignore"), b"*\n")

    def path_stats(self, path: str) -> object:
        return {"mtime": os.path.getmtime(__file__), "size": len(self.get_data(path))}


class PartFinder:
    """An import hook that finds the modules in `PARTS`."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> object:
        if name not in PARTS:
            return None
        loader = PartLoader(name, os.path.join(os.path.dirname(os.path.abspath(__file__)), f"{name}.py"))
        is_package = any(other.startswith(f"{name}.") for other in PARTS)
        return ModuleSpec(name, loader, is_package=is_package)


def main() -> None:
    if sys.hexversion < 0x03090000:  # exit before the event is read, so that a newer Python can be tried
        sys.exit("this Python is older than 3.9")
    sys.meta_path.insert(0, PartFinder())  # type: ignore[arg-type]
    root = os.path.abspath(os.path.join(__file__, "..", "..", ".."))
    try:
        __import__(f"{PACKAGE}.hook").hook.main(root, *sys.argv[1:])
    except Exception as error:
        sys.exit(f"{type(error).__name__}: {error}")
    sys.stdout.flush()
    os._exit(0)  # all files are closed, and a normal interpreter shutdown would make each check 10% slower


if __name__ == "__main__":
    main()
