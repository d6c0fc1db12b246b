"""Installs for a client, and then sends it events as that client would."""

import json
import re
import subprocess
import uuid
from types import SimpleNamespace
from unittest.mock import patch

from tests.cli.in_process import cli
from tests.redis_server import eventually
from wellkept import Memory
from wellkept._hooks import connection, hook, queue
from wellkept._hooks.events import Event, HookInput
from wellkept._hooks.repository import find_repository
from wellkept._install.clients import client_named
from wellkept._install.entries import hook_commands
from wellkept._install.installation import installation_of
from wellkept._install.settings_file import SettingsFile
from wellkept._resident.service import Service

GAVE_UP = re.compile(r"within \d seconds")  # as a hook may at a cold start on a busy machine


def install(client, *arguments):
    done = cli("install", client, *arguments)
    assert done.returncode == 0, done.stderr
    return done.stdout


def wait_for_the_process(client):
    """On a busy machine, it may take longer to start than a hook waits."""
    request = {"event": Event("start", client, "", "", 0)._asdict(), "seen": None}
    connection.ask(installation_of(client_named(client)).options, request, 60)


def stored_messages(db, folder, user="me"):
    """By conversation, in the repository of that folder."""
    with Memory(db, embedder=None) as memory:
        scope = memory.user(user, project=find_repository(folder).project, private_to_project=True)
        return {info.id: scope.session(info.id).messages() for info in scope.sessions.list()}


class Hooks:
    """Runs the commands in the client's settings."""

    def __init__(self, client, db, folder, *arguments):
        install(client, "--db", db, "--embedder", "none", *arguments)
        self.client, self.db, self.folder = client_named(client), db, folder
        self.options = installation_of(self.client).options
        self.state = self.options.folder
        hooks = SettingsFile(self.client.hooks_file).document["hooks"]
        [self.command] = hook_commands(hooks[self.client.events[0]][0])
        servers = SettingsFile(self.client.servers_file).document[self.client.servers_key]
        self.server = [servers["wellkept"]["command"], *servers["wellkept"]["args"]]
        self.session = "one"

    def warmed(self):
        wait_for_the_process(self.client.name)
        return self

    def send_bytes(self, given):
        done = subprocess.run(
            self.command, shell=True, input=given, cwd=self.folder, capture_output=True, timeout=60
        )
        assert (done.returncode, done.stderr) == (0, b"")
        return json.loads(done.stdout) if done.stdout else {}

    def send(self, event, **fields):
        """Returns the context that the hook gave."""
        payload = {"hook_event_name": event, "session_id": self.session, "cwd": str(self.folder)}
        answer = self.send_bytes(json.dumps(payload | fields).encode())
        if not answer:
            return ""
        context = answer["hookSpecificOutput"]["additionalContext"]
        assert answer == {
            "hookSpecificOutput": {"hookEventName": event, "additionalContext": context}
        }
        return context

    def start(self, session, source="startup"):
        self.session = session
        return self.send("SessionStart", source=source)

    def prompt(self, text, **fields):
        return self.send("UserPromptSubmit", prompt=text, **{"prompt_id": new_id(), **fields})

    def run(self, command, output="", *, failed=False):
        call = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": new_id()}
        if failed:
            return self.send("PostToolUseFailure", error=output, **call)
        return self.send("PostToolUse", tool_response={"stdout": output, "stderr": ""}, **call)

    def reply(self, text):
        return self.send("Stop", last_assistant_message=text, prompt_id=new_id())

    def said(self):
        """The texts of the conversation's prompts and replies."""
        eventually(lambda: not queue.waiting(self.state))
        messages = stored_messages(self.db, self.folder).get(self.session, [])
        return [message.text for message in messages if isinstance(message.raw["content"], str)]

    def log(self):
        return (self.state / "hooks.log").read_text()


class HooksInProcess(Hooks):
    """The same code with no process or socket between its parts, which is many times as quick."""

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.service = Service(self.state, self.options.db, self.options.embedder)

    def send_bytes(self, given):
        payload = HookInput(given, self.client.name)
        with patch.multiple(connection, ask=self._ask, is_running=lambda _: True):
            return json.loads(payload.answer(hook._handle(self.options, payload)) or "{}")

    def _ask(self, options, request, _seconds):
        request, sent = request | {"tenant": options.tenant, "user": options.user}, []
        self.service.answer(json.loads(json.dumps(request)), SimpleNamespace(sendall=sent.append))
        return json.loads(sent[0])

    def close(self):
        self.service.close()


def new_id():
    return uuid.uuid4().hex
