import threading

import pytest

from rolegen.core.job import Job


@pytest.mark.parametrize("is_started", [True, False])
def test_the_call_is_made_once_and_in_the_background_only_after_start(is_started):
    threads = []
    job = Job(lambda: threads.append(threading.current_thread()) or "done")
    if is_started:
        job.start().start()
    assert (job.result(), job.start().result(), job.is_done) == ("done", "done", True)
    assert [thread is not threading.current_thread() for thread in threads] == [is_started]


def test_an_error_in_the_background_reaches_whoever_needs_the_result(capsys):
    job = Job(lambda: 1 / 0).start()
    with pytest.raises(ZeroDivisionError):
        job.result()
    assert not job.is_done and capsys.readouterr().err == ""
