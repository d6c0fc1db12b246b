"""Prometheus metrics for one process, from its events and its meter."""

import threading
from collections import Counter as Tally
from collections.abc import Iterable, Mapping
from functools import partial

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, generate_latest
from prometheus_client.metrics_core import Metric

from wellkept._core.events import Event
from wellkept._runtime.jobs import describe
from wellkept._runtime.runtime import Runtime

_MAX_LABEL_VALUES = 100  # of one label; later ones are counted together under an empty value
_MILLISECONDS = (1, 2.5, 5, 10, 25, 50, 100, 250, 500, 1000, 5000, 30_000)


class Metrics:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._registry = CollectorRegistry()
        self._lock = threading.Lock()
        self._seen: dict[str, set[str]] = {}
        self._sums: dict[tuple[object, ...], tuple[float, int]] = {}
        gauge = partial(Gauge, registry=self._registry)
        counter = partial(Counter, registry=self._registry)
        histogram = partial(Histogram, registry=self._registry, buckets=_MILLISECONDS)
        by_tenant, by_tool = ["tenant"], ["tool", "tenant"]

        self._executions = counter("tool_executions_total", "Tool calls.", by_tool)
        self._applications = counter("pattern_applications_total", "Patterns applied.", by_tenant)
        # The two `_count` gauges are the older names of those counters.
        self._calls = gauge("tool_execution_count", "Tool calls.", by_tool)
        self._duration = histogram(
            "tool_execution_duration_ms", "How long tool calls took.", by_tool
        )
        self._success = gauge("tool_execution_success_rate", "Share that succeeded.", by_tool)
        self._learned = counter("patterns_learned_total", "Patterns recorded.", by_tenant)
        self._confidence = gauge("pattern_confidence_avg", "Their mean confidence.", by_tenant)
        self._applied = gauge("pattern_application_count", "Patterns applied.", by_tenant)
        self._operations = counter(
            "memory_operations_total", "Records changed.", ["tenant", "operation", "visibility"]
        )
        self._hits = gauge("memory_cache_hit_rate", "Share of values found in cache.", ["lifetime"])
        self._size = gauge("memory_storage_size_bytes", "Bytes held.", ["component"])
        self._budget = gauge("token_budget_utilization", "Share used by the last request.")
        self._cleared = counter("token_savings_from_clearing_total", "Tokens cleared.", by_tenant)
        self._tokens = counter("model_tokens_total", "Chat model tokens.", ["direction", "model"])
        self._cost = counter("model_cost_total", "At the prices that you gave.", ["model"])
        self._extracted = counter("extraction_items_total", "Kept, or why not.", ["outcome"])
        self._backlog = gauge("job_backlog", "Unfinished background work.", ["state"])
        runtime.events.subscribe(self._on_event)
        runtime.meter.observers.append(self._on_measurement)

    def render(self, tenant: str | None) -> bytes:
        """One tenant's own series, or with None all of them."""
        if tenant is not None:
            return generate_latest(_OneTenant(self._registry, tenant))
        runtime = self._runtime
        self._size.labels("database").set(runtime.backend.size_bytes())
        self._size.labels("working_sets").set(runtime.index.nbytes)
        with runtime.backend.read() as tables:
            states = Tally(describe(job).state for job in tables.jobs.list())
        for state in ("waiting", "running", "retrying", "failed"):
            self._backlog.labels(state).set(states[state])
        self._backlog.labels("unembedded").set(runtime.vectors.pending())
        return generate_latest(self._registry)

    def _on_event(self, event: Event) -> None:
        if event.remote:  # the worker that caused it counts it
            return
        tenant, numbers = self._bounded("tenant", event.tenant), event.numbers
        if event.name.startswith("memory_"):
            operation = event.name.removeprefix("memory_")
            self._operations.labels(tenant, operation, event.visibility).inc(
                numbers.get("count", 1)
            )
        elif event.name == "pattern_learned":
            self._learned.labels(tenant).inc()
            self._set_mean(self._confidence, numbers.get("confidence", 0), tenant)
        elif event.name == "pattern_applied":
            self._applications.labels(tenant).inc()
            self._applied.labels(tenant).inc()
        elif event.name == "context_cleared":
            self._cleared.labels(tenant).inc(numbers.get("tokens_saved", 0))

    def _on_measurement(self, name: str, value: float, labels: Mapping[str, str]) -> None:
        def label(key: str) -> str:
            return self._bounded(key, labels.get(key, ""))

        if name == "tool_execution":
            series = label("tool"), label("tenant")
            self._executions.labels(*series).inc()
            self._calls.labels(*series).inc()
            self._duration.labels(*series).observe(value)
            self._set_mean(self._success, labels["success"] == "true", *series)
        elif name == "cache_lookup":
            self._set_mean(self._hits, value, label("lifetime"))
        elif name == "token_budget_utilization":
            self._budget.set(value)
        elif name == "model_tokens":
            self._tokens.labels(label("direction"), label("model")).inc(value)
        elif name == "model_cost":
            self._cost.labels(label("model")).inc(value)
        elif name == "extraction_items":
            self._extracted.labels(label("outcome")).inc(value)

    def _set_mean(self, gauge: Gauge, value: float, *labels: str) -> None:
        series = (id(gauge), *labels)
        with self._lock:
            total, count = self._sums.get(series, (0.0, 0))
            self._sums[series] = total, count = total + value, count + 1
            gauge.labels(*labels).set(total / count)

    def _bounded(self, label: str, value: str) -> str:
        with self._lock:
            seen = self._seen.setdefault(label, set())
            if len(seen) < _MAX_LABEL_VALUES:
                seen.add(value)
            return value if value in seen else ""


class _OneTenant:
    def __init__(self, registry: CollectorRegistry, tenant: str) -> None:
        self._registry = registry
        self._tenant = tenant

    def collect(self) -> Iterable[Metric]:
        for metric in self._registry.collect():
            metric.samples = [
                sample for sample in metric.samples if sample.labels.get("tenant") == self._tenant
            ]
            yield metric
