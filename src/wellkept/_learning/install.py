"""Connecting the model's jobs to a `Memory`."""

from functools import partial

from wellkept._learning import summaries
from wellkept._learning.extraction import job, progress
from wellkept._runtime.hooks import SessionHooks
from wellkept._runtime.runtime import Runtime

_EXTRACTED_STORES = ("facts", "entities", "learnings")


def install_learning(runtime: Runtime) -> None:
    """Register the hooks and job handlers that use the chat model."""
    if runtime.model is None:
        return
    handlers = runtime.background.jobs.handlers
    handlers[progress.KIND] = partial(job.extract, runtime)
    handlers[summaries.KIND] = partial(summaries.summarise, runtime)
    runtime.service(SessionHooks).on_summary.append(summaries.queue_summary)
    if runtime.settings.extraction and any(map(runtime.enabled, _EXTRACTED_STORES)):
        runtime.service(SessionHooks).on_messages.append(job.queue_new_messages)
