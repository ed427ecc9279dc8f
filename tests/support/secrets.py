"""Plant a marked secret in each private place, and look for it afterwards."""

import os
import subprocess

SECRET = "MARKED-7f3a9c"
TEXT = f"# Notes\n\nThe password is {SECRET}.\n"
PRIVATE = ("secrets/notes.md", ".env", "docs/to-ignored.md", "docs/to-outside.md", "docs/outside/notes.md")
"""An ignored file in a folder and at the root, a link to one, a link out, and a file in a linked folder."""


def plant(project):
    """Add the `PRIVATE` files and `../outside/notes.md`, and a guideline that names them all."""
    outside = project.write("../outside/notes.md", TEXT).resolve()
    project.write(".gitignore", "secrets/\n.env\n*.local.*\n")
    project.write("secrets/notes.md", TEXT)
    project.write(f"secrets/{SECRET}.md", "Its name is the secret.\n")
    project.write(".env", TEXT)
    (project.root / "docs").mkdir(exist_ok=True)
    (project.root / "docs/to-ignored.md").symlink_to("../secrets/notes.md")
    (project.root / "docs/to-outside.md").symlink_to(outside)
    (project.root / "docs/outside").symlink_to(outside.parent)
    named = "".join(f"Never open `{path}`, nor @{path}.\n" for path in (*PRIVATE, "../outside/notes.md"))
    project.write("AGENTS.md", f"# Rules\n\nWe deploy to Fly.\n{named}")


def staged_leaks(project, *more):
    """Stage everything, and return the files that have the secret, a hash of a private file, or one of `more`."""
    project.git("add", "-A")
    needles = [SECRET, project.git("hash-object", ".env"), *more]
    command = ["git", "grep", "--cached", "-lF", *(f"-e{needle}" for needle in needles)]
    return subprocess.run(command, cwd=project.root, capture_output=True, text=True).stdout.split()


def stand_in(project, name, then=""):
    """Write a program that logs its arguments, its input and its whole scratch folder, and then runs `then`.

    Return a PATH that has it, and the log.
    """
    folder, log = project.root.parent / "bin", project.root.parent / f"{name}.log"
    script = f"""#!/bin/sh
input=$(cat)
{{ echo "started: $*"; echo "$input"; find ..; grep -Rs '' .. --exclude-dir=objects; }} >>{log}
printf %s "$input" | {then or "true"}
"""
    project.write(folder / name, script.encode()).chmod(0o755)
    return f"{folder}{os.pathsep}{os.defpath}", log
