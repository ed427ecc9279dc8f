"""Rules and a copy of them, for the tests of drift."""

POINTS = [
    "`tox -e unit` passes on a clean checkout.",
    "Cold start takes at most 3 seconds.",
    "Fixtures live in `tests/data/`.",
    "Passwords are never written to the audit trail.",
    "Every queue consumer must be idempotent.",
    "Load tests target the staging cluster.",
]


def bullets(points, marker="- "):
    return "".join(f"{marker}{point}\n" for point in points)
