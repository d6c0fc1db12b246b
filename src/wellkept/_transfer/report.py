"""What an import did."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

from wellkept._core.advice import option
from wellkept._core.frozen import FrozenDict, freeze
from wellkept.errors import InvalidInput

_PROBLEMS_KEPT = 100
_LISTED = 10


@dataclass(frozen=True, slots=True, kw_only=True)
class ImportProblem:
    """Something that was meant to be imported, and was not."""

    file: str
    place: str  # such as "line 12"; empty for the whole file
    reason: str

    def __str__(self) -> str:
        return f"{self.file}{', ' if self.place else ''}{self.place}: {self.reason}"


@dataclass(frozen=True, slots=True, kw_only=True)
class ImportReport:
    dry_run: bool
    formats: Mapping[str, int]  # files read, by format
    added: Mapping[str, int]  # by kind of record
    updated: Mapping[str, int]
    unchanged: Mapping[str, int]  # there already, or forgotten since
    skipped: Mapping[str, int]  # left out on purpose, by reason
    repaired: Mapping[str, int]  # changed so that it could be stored, by what was done
    broken: int
    problems: tuple[ImportProblem, ...]  # the first 100 of the broken
    sessions: tuple[str, ...]  # the conversations in the files, new or not
    # The messages in the files by their speaker's name, where people are named.
    speakers: Mapping[str, int] = field(default_factory=FrozenDict)
    # The paths of the files that an earlier import took from these folders, and that are gone.
    gone: tuple[str, ...] = ()
    deleted: Mapping[str, int] = field(default_factory=FrozenDict)  # by kind of record
    forgotten: int = 0  # of the unchanged messages, those that were forgotten and stay so


@dataclass
class Tally:
    """A report while it grows."""

    formats: Counter[str] = field(default_factory=Counter)
    added: Counter[str] = field(default_factory=Counter)
    updated: Counter[str] = field(default_factory=Counter)
    unchanged: Counter[str] = field(default_factory=Counter)
    skipped: Counter[str] = field(default_factory=Counter)
    repaired: Counter[str] = field(default_factory=Counter)
    speakers: Counter[str] = field(default_factory=Counter)
    deleted: Counter[str] = field(default_factory=Counter)
    gone: list[str] = field(default_factory=list)
    broken: int = 0
    forgotten: int = 0
    problems: list[ImportProblem] = field(default_factory=list)
    sessions: dict[str, None] = field(default_factory=dict)

    def problem(self, file: str, place: str, reason: object, count: int = 1) -> None:
        self.broken += count
        if len(self.problems) < _PROBLEMS_KEPT:
            self.problems.append(
                ImportProblem(file=printable(file), place=place, reason=printable(str(reason)))
            )

    def report(self, *, dry_run: bool) -> ImportReport:
        counts = {
            name: freeze(dict(sorted((+counter).items())))
            for name, counter in vars(self).items()
            if isinstance(counter, Counter)
        }
        return ImportReport(
            dry_run=dry_run,
            broken=self.broken,
            forgotten=self.forgotten,
            problems=tuple(self.problems),
            sessions=tuple(self.sessions),
            gone=tuple(self.gone),
            **counts,
        )


def printable(text: str) -> str:
    """Names come from files and archives, and may be anything."""
    return "".join(character if character.isprintable() else "\ufffd" for character in text)


def quoted(value: object) -> str:
    """A short, safe form of a name or a setting from a file, for a message."""
    text = printable(str(value)[:61])
    return f"'{text[:60]}...'" if len(text) > 60 else f"'{text}'"


def listed(choices: list[str]) -> str:
    more = len(choices) - _LISTED
    return ", ".join(choices[:_LISTED]) + (f" and {more:,} more" if more > 0 else "")


def none_called(wanted: str, what: str, argument: str, choices: list[str]) -> InvalidInput:
    remedy = f"Pick one of: {listed(choices)}." if choices else f"Leave out {option(argument)}."
    return InvalidInput(f"No single {what} here is called {quoted(wanted)}. {remedy}")
