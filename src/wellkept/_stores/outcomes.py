"""The outcome model that tool memory, patterns and procedures share. All of it is pure."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from functools import reduce
from typing import Annotated, Any, Literal, Self, TypeVar

from msgspec import Meta, field

from wellkept._core import checks
from wellkept._core.checks import Checks
from wellkept._core.clock import to_micros
from wellkept._core.kinds import RecordKind, RestoreRules
from wellkept._core.payloads import Amount, CommonPayload, Fraction, Micros, Payload, decode
from wellkept._core.records import Record
from wellkept._core.settings import Settings
from wellkept.errors import InvalidInput

Outcome = Literal["success", "partial", "failure"]
VALUES: dict[Outcome, float] = {"success": 1.0, "partial": 0.5, "failure": 0.0}

_FAILING_RECENT = 0.4  # three failures in a row take any score below this
_RECENT_WEIGHT = 2  # as outcomes beside the prior: it shows a turn, but never makes sure


@dataclass(frozen=True, slots=True, kw_only=True)
class Score:
    """How well something has worked. Each number but `count` is from 0 to 1."""

    recent: float  # follows the latest outcomes
    mean: float  # of every outcome
    count: int
    estimate: float  # the mean with a prior, in which old outcomes count for less
    recency: float  # 1 just after the last outcome, and half after each half-life


class OutcomeStats(Payload, kw_only=True, frozen=True, forbid_unknown_fields=True):
    """Running totals of outcomes, as they are stored."""

    count: Annotated[int, Meta(ge=1)]
    total: Amount
    recent: Fraction
    # `count` and `total` again, with each outcome decayed until `last`.
    decayed_count: Amount = field(name="weight")
    decayed_total: Amount = field(name="gain")
    first: Micros
    last: Micros

    @classmethod
    def of(cls, outcome: Outcome, at: datetime) -> Self:
        value, micros = VALUES[outcome], to_micros(at)
        return cls(
            count=1,
            total=value,
            recent=value,
            decayed_count=1.0,
            decayed_total=value,
            first=micros,
            last=micros,
        )

    def then(self, later: "OutcomeStats", settings: Settings) -> "OutcomeStats":
        """These outcomes, followed by those."""
        kept = (1 - min(settings.outcome_recent_weight, 1)) ** later.count
        last = max(self.last, later.last)
        old, new = (_decay(last - stats.last, settings) for stats in (self, later))
        return OutcomeStats(
            count=self.count + later.count,
            total=self.total + later.total,
            recent=kept * self.recent + (1 - kept) * later.recent,
            decayed_count=old * self.decayed_count + new * later.decayed_count,
            decayed_total=old * self.decayed_total + new * later.decayed_total,
            first=min(self.first, later.first),
            last=last,
        )

    def score(self, now: datetime, settings: Settings) -> Score:
        recency = _decay(to_micros(now) - self.last, settings)
        return Score(
            recent=round(self.recent, 12),  # so that a score on a threshold is not just under it
            mean=self.total / self.count,
            count=self.count,
            # The prior is one success and one failure.
            estimate=(self.decayed_total * recency + 1) / (self.decayed_count * recency + 2),
            recency=recency,
        )


class OutcomesPayload(CommonPayload, kw_only=True, frozen=True):
    """The base of every payload that counts outcomes."""

    stats: OutcomeStats = field(name="tally")


_Payload = TypeVar("_Payload", bound=OutcomesPayload)


def outcome_kind(
    name: str, payload: type[_Payload], *, has_parent: bool = False, **options: Any
) -> RecordKind[_Payload]:
    """A kind that counts outcomes, of which each author has one record for a key."""
    rules = RestoreRules(
        requires=("key", "parent") if has_parent else ("key",),
        check=_check_stats,
        unique_key_among=(name,),
        key_per_author=True,
        joined_text=True,
    )
    return RecordKind(name=name, payload=payload, restore=rules, **options)


def _check_stats(record: Record, _check: Checks) -> None:
    stats, rounding = decode(record, OutcomesPayload).stats, 1 + 1e-9
    if not (
        stats.total <= stats.count <= 2**53
        and stats.decayed_count <= stats.count * rounding
        and stats.decayed_total <= stats.decayed_count * rounding
    ):
        raise InvalidInput("Its outcomes do not add up.")


def checked_outcome(outcome: object) -> Outcome:
    return checks.choice(outcome, "outcome", VALUES)


def combined(parts: Iterable[OutcomeStats], settings: Settings) -> OutcomeStats:
    in_order = sorted(parts, key=lambda stats: stats.last)
    return reduce(lambda earlier, later: earlier.then(later, settings), in_order)


def is_failing(score: Score) -> bool:
    """It fails more often than not, or has begun to."""
    return round(score.estimate, 6) < 0.5 or score.recent < _FAILING_RECENT


def chance_of_failing(score: Score) -> float:
    """By all outcomes or by the recent ones, whichever is worse. So a success always lowers it."""
    span = min(score.count, _RECENT_WEIGHT)
    return 1 - min(score.estimate, (score.recent * span + 1) / (span + 2))


def evidence(score: Score) -> str:
    return f"{score.mean:.0%} success in {score.count} use{'' if score.count == 1 else 's'}"


def _decay(age_micros: int, settings: Settings) -> float:
    if not settings.outcome_half_life:
        return 1.0
    return float(0.5 ** (max(age_micros, 0) / 1e6 / settings.outcome_half_life))
