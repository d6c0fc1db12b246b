import threading

import pytest

from wellkept._runtime.worker import BackgroundWorker
from wellkept.errors import EmbedderError, StorageError


@pytest.mark.parametrize(("error", "longest"), [(StorageError, 5), (EmbedderError, 300)])
def test_work_goes_on_after_an_outage_of_any_length(monkeypatch, error, longest):
    def step():
        if len(pauses) < 1100:
            raise error("It is down.")
        recovered.set()

    pauses, recovered = [], threading.Event()
    worker = BackgroundWorker("test", step)
    monkeypatch.setattr(worker._stopped, "wait", pauses.append)
    worker.wake()
    assert recovered.wait(30)
    assert (pauses[1:3], max(pauses)) == ([2, 4], longest)
