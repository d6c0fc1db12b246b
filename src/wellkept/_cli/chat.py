"""`wellkept chat`: the agent in a terminal."""

import sys
from typing import Annotated

import typer

from wellkept import Grants
from wellkept._agent.agent import Agent
from wellkept._agent.runs import TurnStop
from wellkept._cli.commands import Commands
from wellkept._cli.invocation import SCOPE, Invocation
from wellkept._cli.output import notify, safe
from wellkept.errors import InvalidInput, ModelError

commands = Commands()

_FLUSH_SECONDS = 60
_WAITS_IN_A_TURN = 5  # so that a slow local model needs only the one setting
_NOTICES: dict[TurnStop, str] = {
    "truncated": "The reply was cut short. WELLKEPT_BUDGET_TOTAL gives it more room.",
    "refused": "The model refused.",
    "context_full": "The model's context is full. Lower WELLKEPT_BUDGET_TOTAL.",
    "other": "The model stopped before it had finished.",
    "max_steps": "The turn reached its limit of steps. /retry goes on with it.",
    "timeout": "The turn ran out of time. /retry goes on with it.",
    "tool_failures": "The model's tool calls kept failing.",
}


@commands.add(creates=True, shared=SCOPE)
def chat(
    call: Invocation,
    model: Annotated[
        str, typer.Option(help="anthropic:NAME or openai:NAME.", envvar="WELLKEPT_MODEL")
    ],
    session: Annotated[str | None, "Go on with this session."] = None,
    instructions: Annotated[str, "The system prompt."] = "",
    no_tools: Annotated[bool, "For a model that cannot call tools."] = False,
    native_memory: Annotated[bool, "Add Claude's memory tool."] = False,
    clear_context: Annotated[bool, "Let Anthropic clear old tool results."] = False,
) -> None:
    """Talk to a model that remembers. Each line is a message; /retry and /exit are commands."""
    memory = call.open(background=True, model=model)
    agent = Agent(
        # The default grants, so that a model cannot write for the whole tenant.
        call.scope_with(Grants()),
        session=session,
        instructions=instructions,
        memory_tools=[] if no_tools else "compact",
        native_memory=native_memory,
        clear_context=clear_context,
        timeout=_WAITS_IN_A_TURN * memory.settings.model_timeout,
    )
    notify(f"Session {agent.session.id}")
    interactive, answered = sys.stdin.isatty(), True
    while (line := _read(interactive)) not in (None, "/exit"):
        if line:
            answered = _take_turn(agent, None if line == "/retry" else line)
            if not answered and not interactive:
                break  # the next lines may depend on this one
    report = memory.flush(_FLUSH_SECONDS if answered else 0)
    if not report.ok:
        notify("Some background work is left. It goes on the next time that this model is used.")
    if not answered and not interactive:
        raise typer.Exit(1)


def _read(interactive: bool) -> str | None:
    try:
        return input("> " if interactive else "").strip()
    except (EOFError, KeyboardInterrupt):
        return None
    except UnicodeDecodeError:
        raise InvalidInput("The input is not text in the terminal's encoding.") from None


def _take_turn(agent: Agent, message: str | None) -> bool:
    try:
        try:
            reply = agent.run(message, on_text=_write)
        finally:
            _write("\n")
    except (ModelError, InvalidInput) as error:
        notify(f"error: {error}")
        return False
    except KeyboardInterrupt:
        notify("Interrupted. /retry goes on with the turn.")
        return False
    if reply.tool_runs:
        names = (run.name + (" (failed)" if run.is_error else "") for run in reply.tool_runs)
        notify(f"Tools: {', '.join(names)}")
    if reply.stop in _NOTICES:
        notify(_NOTICES[reply.stop])
    return True


def _write(text: str) -> None:
    print(safe(text).plain, end="", flush=True)
