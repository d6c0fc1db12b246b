"""The list of commands."""

from wellkept._cli import (
    chat,
    coding,
    demo,
    evaluation,
    experience,
    extraction,
    files,
    inspecting,
    keys,
    knowledge,
    memories,
    retention,
    serving,
    statements,
    transfer,
    upkeep,
    values,
)
from wellkept._cli.program import new_app, run

_GROUPS = (
    demo,
    coding,
    memories,
    statements,
    evaluation,
    inspecting,
    serving,
    keys,
    retention,
    transfer,
    chat,
    extraction,
    knowledge,
    experience,
    values,
    files,
    upkeep,
)

app = new_app(group.commands for group in _GROUPS)


def main() -> None:
    run(app)
