import pytest
from support.gating import COVERED, SPEC, TASK


@pytest.fixture
def gated(project):
    """A committed project with the guard installed, one source file and one draft task."""
    project.write("src/a.py", "A = 1\n")
    project.write(TASK, "status: draft\n# A\n")
    project.render(SPEC)
    project.commit()
    return project


@pytest.fixture
def covered(gated):
    """A project whose gate covers `src/`, on the branch `work`. `base` is the commit of `main`."""
    gated.write("src/b.py", "B = 1\n")
    gated.render(COVERED)
    gated.base = gated.commit()
    gated.git("branch", "-M", "main")
    gated.git("switch", "-qc", "work")
    return gated


@pytest.fixture
def team(project):
    """The pull-request preset, on the branch `work`. `src/a.py` has the lines 1 to 60."""
    project.write("src/a.py", "".join(f"{number}\n" for number in range(1, 61)))
    project.write("src/b.py", "B = 1\n")
    project.write("README.md", "# Teh app\n")
    project.ok("init")
    project.ok("render")
    project.base = project.commit()
    project.git("branch", "-M", "main")
    project.git("switch", "-qc", "work")
    return project
