"""Where a file's records go, and as whom."""

from contextlib import AbstractContextManager
from dataclasses import replace

from wellkept._core import labels
from wellkept._core.advice import advice, grant
from wellkept._core.records import Audience, Author, Record
from wellkept._runtime.access import Access, transaction
from wellkept._runtime.runtime import Runtime
from wellkept._runtime.writer import Writer
from wellkept._stores.sources import without_private_parts
from wellkept._transfer.lines import without_signatures
from wellkept._transfer.report import quoted


class IntoTenant:
    """Every record keeps its audience and its author."""

    def __init__(self, runtime: Runtime, tenant: str) -> None:
        self.runtime = runtime
        self.tenant = tenant

    def wants(self, record: Record) -> bool:
        return True

    def objection(self, record: Record) -> str | None:
        """Why a wanted record may not be written, if so."""
        return None

    def placed(self, record: Record) -> Record:
        return record

    def write(self, audiences: list[Audience]) -> AbstractContextManager[Writer]:
        return transaction(self.runtime, None, *audiences)


class IntoScope(IntoTenant):
    """The records of the file's `user` become those of the scope's user, under its grants."""

    def __init__(self, access: Access, user: str, all_shared: bool = False) -> None:
        super().__init__(access.runtime, access.author.tenant)
        self.access = access
        self.user = user
        self.all_shared = all_shared  # also into projects and agents that the scope does not name

    def wants(self, record: Record) -> bool:
        if record.audience.visibility == "user":
            return record.audience.name == self.user
        return Author(self.tenant, self.user) in labels.writers(record.labels)

    def objection(self, record: Record) -> str | None:
        grants, (_, visibility, name, project) = self.access.grants, record.audience
        if visibility not in grants.write:
            return f"This {advice('scope', http='key')} may not write at '{visibility}' visibility."
        projects = self.access.exported_projects
        if project and not self._reaches(record, projects is None or project in projects):
            return f"They are private to the project {quoted(project)}. {self._remedy(record)}"
        is_named = visibility in ("project", "agent")
        if is_named and not self._reaches(record, getattr(self.access, visibility) == name):
            return f"They are of the {visibility} {quoted(name)}. {self._remedy(record)}"
        if record.kind.startswith("pattern") and not grants.learn_patterns:
            return f"Patterns need {grant('learn_patterns')}."
        if record.kind.startswith("pattern") and visibility != "user" and not grants.share_patterns:
            return f"Shared patterns need {grant('share_patterns')}."
        return None

    def placed(self, record: Record) -> Record:
        author = self.access.author
        if record.audience.visibility == "user":
            audience = self.access.personal._replace(project=record.audience.project)
            return replace(record, audience=audience, author=record.author and author)
        if record.author != Author(self.tenant, self.user):  # in a tenant's export, they co-signed
            record = without_private_parts(record)
        signed = (*without_signatures(record.labels), labels.written_by(author))
        return replace(record, author=author, labels=signed)

    def write(self, audiences: list[Audience]) -> AbstractContextManager[Writer]:
        return self.access.write("user", also=audiences)

    def _reaches(self, record: Record, is_in_scope: bool) -> bool:
        return is_in_scope or (self.all_shared and self.access.could_name(record.audience))

    def _remedy(self, record: Record) -> str:
        if not self.access.could_name(record.audience):
            return "This key does not reach it."
        how = advice("all_shared=True or --all-shared", http="?all_shared=true")
        return f"If you trust the file, import it again with {how}."
