"""A sample checklist, for the tests that compare a prompt with a guideline or with another prompt."""

POINTS = [
    "`tox -e unit` passes on a clean checkout.",
    "Cold start takes at most 3 seconds.",
    "Fixtures live in `tests/data/`.",
    "Passwords are never written to the audit trail.",
    "Every queue consumer must be idempotent.",
    "Load tests target the staging cluster.",
]


def bullets(points, marker="- "):
    """Return the points as a Markdown list."""
    return "".join(f"{marker}{point}\n" for point in points)
