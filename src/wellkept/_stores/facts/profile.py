"""The profile: each field is a keyed fact, so it has one value and a history."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from typing import Any
from zoneinfo import available_timezones

from wellkept._core.checks import Checks
from wellkept._core.frozen import freeze
from wellkept._runtime.writer import Writer
from wellkept._stores.base import Store
from wellkept._stores.facts.fact import Fact, to_fact
from wellkept._stores.facts.statement import PROFILE, Statement, state_fact
from wellkept._stores.facts.validity import revised
from wellkept.errors import InvalidInput

STANDARD_FIELDS = ("name", "role", "company", "timezone", "language")
_PREFIX = "profile."


@dataclass(frozen=True, slots=True, kw_only=True)
class UserProfile:
    name: str | None
    role: str | None
    company: str | None
    timezone: str | None
    language: str | None
    custom: Mapping[str, Any]


class Profile(Store):
    _store = "facts"

    def get(self) -> UserProfile:
        now = self._access.runtime.now()
        facts = self._access.find("fact", "user", label=PROFILE, valid_at=now)
        values = {str(fact.key).removeprefix(_PREFIX): fact.data["value"] for fact in facts}
        standard = {name: values.pop(name, None) for name in STANDARD_FIELDS}
        return UserProfile(**standard, custom=freeze(values))

    def update(self, /, **fields: Any) -> UserProfile:
        """Set name, role, company, timezone, language or any other field. `None` clears one."""
        statements = {
            name: None if value is None else profile_statement(self._check, name, value)
            for name, value in fields.items()
        }
        with self._access.write("user") as writer:
            for name, statement in statements.items():
                if statement:
                    state_fact(writer, statement)
                else:
                    _clear(writer, self._check.id(name, "A field's name"))
        return self.get()

    def history(self, field: str) -> list[Fact]:
        """Every value that a field has had, oldest first."""
        key = _PREFIX + self._check.id(field, "field")
        records = self._access.find("fact", "user", key=key, order="valid_from")
        return [to_fact(self._access, record) for record in records]


def profile_statement(check: Checks, name: str, value: object) -> Statement:
    check.id(_PREFIX + check.id(name, "A field's name"), "A field's name")
    value = check.text(value, name) if name in STANDARD_FIELDS else check.json(value, name)
    if name == "timezone":
        value = _zone_names().get(str(value).strip().casefold())
        if value is None:
            raise InvalidInput("timezone must be an IANA name, such as 'Asia/Kolkata' or 'UTC'.")
    shown = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    label = name.replace("_", " ")
    text = check.text(f"{label[:1].upper()}{label[1:]}: {shown}", name)
    details = {"category": "identity", "value": value}
    return Statement(text=text, key=_PREFIX + name, details=details)


def as_profile_field(check: Checks, statement: Statement) -> Statement:
    """A fact that is stated under a profile field's key sets that field."""
    if not statement.key or not statement.key.startswith(_PREFIX):
        return statement
    name = statement.key.removeprefix(_PREFIX)
    label, colon, value = statement.text.partition(":")
    is_labelled = colon and label.casefold() == name.replace("_", " ").casefold()
    field = profile_statement(check, name, value.strip() if is_labelled else statement.text)
    return replace(statement, text=field.text, details=statement.details | field.details)


def _clear(writer: Writer, name: str) -> None:
    for fact in writer.find("fact", key=_PREFIX + name, valid_at=writer.now):
        writer.update(fact, **revised(writer, fact, valid_to=writer.now))


@cache
def _zone_names() -> dict[str, str]:
    return {name.casefold(): name for name in available_timezones() - {"localtime"}}
