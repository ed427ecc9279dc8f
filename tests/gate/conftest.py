import pytest
from support.gating import SPEC, TASK


@pytest.fixture
def gated(project):
    """A committed project with the guard installed, one source file and one draft task."""
    project.write("src/a.py", "A = 1\n")
    project.write(TASK, "status: draft\n# A\n")
    project.render(SPEC)
    project.commit()
    return project
