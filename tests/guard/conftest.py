import pytest
from support.guarding import SPEC


@pytest.fixture
def guarded(project):
    """A committed project with the guard installed, one source file and an ignored `build/` folder."""
    project.write("src/a.py", "A = 1\n")
    project.write(".gitignore", "build/\n")
    project.render(SPEC)
    project.commit()
    return project
