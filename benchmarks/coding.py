"""A coding agent's hooks: what they recall, and how long the prompt hook takes.

python -m benchmarks.coding recall [--embedder none]
python -m benchmarks.coding speed [--messages 100000]
"""

import argparse
import json
import os
import random
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median, quantiles

from benchmarks.coding_cases import BLOG, PROMPTS, RELAY, SHOP, Task
from benchmarks.embedding import DEFAULT_CACHE, CachedEmbedder
from wellkept import Memory, Settings
from wellkept._hooks.connection import LOCK
from wellkept._hooks.conversation import nothing_seen
from wellkept._hooks.events import Event
from wellkept._hooks.repository import find_repository
from wellkept._resident.capture import as_messages, own_scope
from wellkept._resident.recall import recall

TASKS = {"shop": SHOP, "blog": BLOG, "relay": RELAY}


def messages_of(task: Task, at: float) -> Iterator[dict]:
    event = Event("prompt", "claude-code", "", "", at)
    yield from as_messages(event._replace(text=task.prompt))
    for place, step in enumerate(task.steps):
        event = event._replace(kind="tool", id=f"{at} {place}")
        match step:
            case command, output, code:
                ran = {"tool": "Bash", "arguments": {"command": command}, "text": output}
                yield from as_messages(event._replace(**ran, failed=code != 0))
            case path, text:
                edit = {"tool": "Edit", "arguments": {"file_path": path, "new_string": text}}
                yield from as_messages(event._replace(**edit, text="", failed=False))
    yield from as_messages(Event("reply", "claude-code", "", "", at, text=task.reply))


def recalled_tasks(memory: Memory) -> Iterator[tuple[str, str, str | None, list[str]]]:
    """For each prompt: its repository, itself, the task that it needs and those that it got."""
    scopes = {name: own_scope(memory, "default", "me", name) for name in TASKS}
    for project, tasks in TASKS.items():
        for name, task in tasks.items():
            scopes[project].session(name).add(messages_of(task, time.time() - 86_400))
    memory.flush()
    for project, prompts in PROMPTS.items():
        for prompt, wanted in prompts:
            event = Event("prompt", "claude-code", "new", project, time.time(), text=prompt)
            context = recall(scopes[project], event, nothing_seen()).context
            got = [name for name, task in (SHOP | BLOG | RELAY).items() if task.reply in context]
            yield project, prompt, wanted, got


def measure_recall(embedder: str | None) -> None:
    with Memory(":memory:", embedder=embedder) as memory:
        results = list(recalled_tasks(memory))
    for _, prompt, wanted, got in results:
        if got != [wanted] * bool(wanted):
            print(f"  {prompt[:70]!r}: needs {wanted}, got {got}")
    for project in TASKS:
        needing = [(want, got) for name, _, want, got in results if name == project and want]
        others = [got for name, _, want, got in results if name == project and not want]
        print(
            f"{project}: recalled {sum(want in got for want, got in needing)} of {len(needing)}, "
            f"with {sum(len(set(got) - {want}) for want, got in needing)} other tasks; "
            f"silent for {others.count([])} of {len(others)}"
        )


def fill(url: Path, project: str, count: int) -> None:
    """The same tasks again and again, with other names in them, so that every prompt has many
    matches. The names repeat too, which lets the embedder's cache keep the filling short."""
    chance, tasks = random.Random(1), [*SHOP.values(), *BLOG.values()]
    names = [f"{a}_{b}" for a in ("load", "sync", "list", "send") for b in ("user", "tax", "tag")]
    cached = CachedEmbedder(DEFAULT_CACHE)
    settings = Settings(durable=False, background_jobs=False)
    with Memory(url, embedder=cached, settings=settings) as memory:
        scope, stored = own_scope(memory, "default", "me", project), 0
        while stored < count:
            messages = []
            for turn, task in enumerate(chance.choices(tasks, k=15)):
                name = chance.choice(names)
                task = task._replace(
                    prompt=f"{task.prompt} ({name})", reply=f"{name}: {task.reply}"
                )
                messages += messages_of(task, 1.7e9 + 200 * stored + 60 * turn)
            stored += len(scope.session(f"s{stored}").add(messages))
        memory.flush()


def cpu_milliseconds(*processes: int) -> float:
    """Of this process's children that have ended, and of these running ones. For Linux."""
    stats = (Path(f"/proc/{process}/stat").read_text().rpartition(")")[2] for process in processes)
    ticks = sum(int(field) for stat in stats for field in stat.split()[11:13])
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    running = ticks / os.sysconf("SC_CLK_TCK")
    return 1000 * (running + children.ru_utime + children.ru_stime)


def measure_speed(count: int) -> None:
    shop = (DEFAULT_CACHE / f"coding-{count}").resolve()
    (shop / ".git").mkdir(parents=True, exist_ok=True)
    if not (filled := shop / "filled.db").exists():
        (draft := shop / "draft.db").unlink(missing_ok=True)
        fill(draft, find_repository(shop).project, count)
        draft.rename(filled)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        shutil.copy(filled, folder / "memory.db")
        variables = {"CLAUDE_CONFIG_DIR": name, "XDG_STATE_HOME": name}

        def run(command, given="") -> tuple[float, str]:
            start = time.perf_counter()
            done = subprocess.run(
                command,
                input=given,
                shell=isinstance(command, str),
                env=os.environ | variables,
                capture_output=True,
                text=True,
                check=True,
            )
            return 1000 * (time.perf_counter() - start), done.stdout

        wellkept = [sys.executable, "-m", "wellkept"]
        run([*wellkept, "install", "claude-code", "--db", folder / "memory.db"])
        hooks = json.loads((folder / "settings.json").read_text())["hooks"]
        command = hooks["UserPromptSubmit"][0]["hooks"][0]["command"]
        prompts = [prompt for name in ("shop", "blog") for prompt, _ in PROMPTS[name]]
        hook_times, bare_times, hook_cpu, bare_cpu, answered = [], [], 0.0, 0.0, 0

        def send(prompt: str, session: str) -> tuple[float, str]:
            event = {"hook_event_name": "UserPromptSubmit", "prompt": prompt}
            return run(command, json.dumps(event | {"session_id": session, "cwd": str(shop)}))

        try:
            start = time.perf_counter()
            if not any(send(prompts[0], "cold")[1] for _ in range(10)):
                sys.exit("The hook recalls nothing.")
            cold = time.perf_counter() - start
            resident = int(next(folder.rglob(LOCK)).read_text())
            for number, prompt in enumerate(prompts):
                hook_cpu -= cpu_milliseconds(resident)
                milliseconds, context = send(prompt, f"new{number // 10}")
                hook_cpu += cpu_milliseconds(resident)
                hook_times.append(milliseconds)
                answered += bool(context)
                time.sleep(0.3)  # the prompt is embedded meanwhile, as while a model answers
                bare_cpu -= cpu_milliseconds()
                bare_times.append(run([sys.executable, "-c", "import json, socket"])[0])
                bare_cpu += cpu_milliseconds()
        finally:
            run([*wellkept, "uninstall", "claude-code"])
    bare, slow = median(bare_times), quantiles(hook_times, n=10)[-1]
    print(f"{count:,} messages; {answered} of {len(prompts)} prompts recalled something")
    print(f"python -c 'import json, socket': {bare:.0f} ms; the first recall, cold: {cold:.1f} s")
    for title, value in (("median", median(hook_times)), ("90th percentile", slow)):
        print(f"the prompt hook, warm, {title}: {value:.0f} ms ({value / bare:.1f}x)")
    hook_cpu, bare_cpu = hook_cpu / len(prompts), bare_cpu / len(prompts)
    print(
        f"CPU time with the resident process's, mean: {hook_cpu:.0f} ms "
        f"against {bare_cpu:.0f} ms ({hook_cpu / bare_cpu:.1f}x)"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=("recall", "speed"))
    parser.add_argument("--embedder", default="local")
    parser.add_argument("--messages", type=int, default=100_000)
    given = parser.parse_args()
    if given.what == "recall":
        measure_recall(None if given.embedder == "none" else given.embedder)
    else:
        measure_speed(given.messages)


if __name__ == "__main__":
    main()
