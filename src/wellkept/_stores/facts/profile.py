"""The profile: each field is a keyed fact, so it has one value and a history."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from wellkept._core.frozen import freeze
from wellkept._language.text import composed, spellings
from wellkept._stores.base import Store
from wellkept._stores.facts.fact import FACT, PROFILE, Fact, to_fact
from wellkept._stores.facts.profile_fields import PROFILE_PREFIX, STANDARD_FIELDS, field_name
from wellkept._stores.facts.writing import NewFact, write_fact
from wellkept._stores.timeline import close, correct_for_clock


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
        values = {composed(str(field_name(fact.key))): FACT.read(fact).value for fact in facts}
        standard = {name: values.pop(name, None) for name in STANDARD_FIELDS}
        return UserProfile(**standard, custom=freeze(values))

    def update(self, /, **fields: Any) -> UserProfile:
        """Set name, role, company, timezone, language or any other field. `None` clears one."""
        with self._access.write(self._access.personal) as writer:
            for name, value in fields.items():
                key = PROFILE_PREFIX + self._check.id(name, "A field's name")
                if value is not None:
                    write_fact(self._access, writer, NewFact(key=key, value=value))
                    continue
                correct_for_clock(writer, "fact", {"key": spellings(key)})
                for fact in writer.find("fact", key=spellings(key), valid_at=writer.now):
                    close(writer, fact, writer.now)
        return self.get()

    def history(self, field: str) -> list[Fact]:
        """Every value that a field has had, oldest first."""
        key = PROFILE_PREFIX + self._check.id(field, "field")
        records = self._access.find("fact", "user", key=spellings(key), order="valid_from")
        return [to_fact(self._access, record) for record in records]
