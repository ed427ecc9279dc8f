"""rolegen's guard. A client's hook starts it as `python3 -IS run.py CLIENT`, with the event on standard input.

`PARTS` holds the source of each module. They are imported only when needed, and Python caches their bytecode, so
the check before an edit stays quick. Any failure exits non-zero; the hook's command decides whether that blocks.
"""

import os
import sys

PACKAGE = "rolegen_guard"
PARTS: "dict[str, str]" = {}

# Taken from objects at hand, because importing `importlib` would slow down every edit.
SourceFileLoader = type(globals()["__loader__"])
ModuleSpec = type(sys.__spec__)


class PartLoader(SourceFileLoader):  # type: ignore[misc, valid-type]
    """Loads a part as if it were a file beside this one, and as old as this one."""

    def get_data(self, path: str) -> bytes:
        if path == self.path:
            return PARTS[self.name].encode()
        return bytes(super().get_data(path))

    def path_stats(self, path: str) -> object:
        return {"mtime": os.path.getmtime(__file__), "size": len(self.get_data(path))}


class PartFinder:
    def find_spec(self, name: str, path: object = None, target: object = None) -> object:
        if name not in PARTS:
            return None
        loader = PartLoader(name, os.path.join(os.path.dirname(os.path.abspath(__file__)), f"{name}.py"))
        is_package = any(other.startswith(f"{name}.") for other in PARTS)
        return ModuleSpec(name, loader, is_package=is_package)


def main() -> None:
    sys.meta_path.insert(0, PartFinder())  # type: ignore[arg-type]
    root = os.path.abspath(os.path.join(__file__, "..", "..", ".."))
    try:
        __import__(f"{PACKAGE}.hook").hook.main(root, *sys.argv[1:])
    except Exception as error:
        sys.exit(f"{type(error).__name__}: {error}")
    sys.stdout.flush()
    os._exit(0)  # every file is closed; tearing the interpreter down would add a tenth to each edit


if __name__ == "__main__":
    main()
