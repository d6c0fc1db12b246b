"""What the jobs that call a model have in common."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar

from wellkept._core.records import Author, Record
from wellkept._runtime.access import Access
from wellkept._runtime.runtime import Runtime
from wellkept._runtime.writer import Writer
from wellkept._storage.jobs import JobRow

_automatic: ContextVar[bool] = ContextVar("wellkept_model_jobs", default=True)


@contextmanager
def without_model_calls() -> Iterator[None]:
    """Messages stored inside the block queue no job. A bulk import must not run up a bill."""
    token = _automatic.set(False)
    try:
        yield
    finally:
        _automatic.reset(token)


def may_call_model() -> bool:
    return _automatic.get()


def access_for(runtime: Runtime, job: JobRow) -> Access:
    """The job's user, in its project. Its writes fail once that user is erased."""
    tenant, _, user, project = job.audience
    return Access(
        runtime,
        Author(tenant, user),
        project=project or None,
        private_to_project=bool(project),
        job=job,
    )


def unchanged(writer: Writer, shown: Sequence[Record]) -> bool:
    """False if something that the model was shown has been forgotten or hidden since."""
    now = {
        record.id: record.text for record in writer.find(None, ids=[record.id for record in shown])
    }
    return all(now.get(record.id) == record.text for record in shown)
