"""A shared repository with a policy, and projects that use it."""

import os

from rolegen.audit.model import Audit
from support.samples import GATE

POLICY = """\
enforce: true
delegation: [AGENTS.md, CLAUDE.md]
gate:
  covers: [src/**, lib/**]
  on_stop: true
lint:
  fail_on: warning
"""


def policy_library(project):
    """Return a git repository with roles and a policy, next to the project."""
    library = project.at(project.root.with_name("team"))
    library.write("rolegen.yaml", GATE + POLICY)
    library.commit()
    return library


def publish(library, old, new):
    """Replace text in the library's spec, and commit the change."""
    library.edit("rolegen.yaml", old, new)
    library.commit()


def adopt(project, url, spec="roles: {}\n"):
    """Give a project some code and the roles and policy at `url`, then render and commit it."""
    project.write("rolegen.yaml", spec)
    project.write("src/a.py", "a = 1\n")
    project.write("lib/b.py", "b = 1\n")
    project.commit()
    project.ok("add", url, "--policy")
    project.ok("render")
    project.commit()
    return project


def audit_or_die(root):
    """Stand in for `audit_checkout` in a worker process, which ends if the folder is named `dies`."""
    if root.name == "dies":
        os._exit(1)
    return Audit([], [])
