"""Running programs in parallel."""

import sys

import pytest

from rolegen.agents import process


def test_a_program_can_run_after_a_parallel_job_has_failed(tmp_path):
    with pytest.raises(ZeroDivisionError):
        process.in_parallel(lambda number: 1 / number, [0])
    assert process.run([sys.executable, "-c", "import time; time.sleep(0.2)"], tmp_path, None, 60).code == 0
