"""How one request's tokens are shared out."""

import math
from dataclasses import dataclass

from wellkept._core import checks
from wellkept._core.environment import check_types, defaults_from_environment
from wellkept.errors import InvalidInput


@dataclass(frozen=True, slots=True, kw_only=True)
class Allocation:
    """Tokens for each part of a request. They add up to the budget's total."""

    system: int
    history: int
    memory: int
    patterns: int
    response: int
    buffer: int


@dataclass(frozen=True, kw_only=True)
@defaults_from_environment("WELLKEPT_BUDGET_")
class TokenBudget:
    """The system prompt comes off the total first. The rest goes by shares that add up to 1."""

    total: int = 8192
    system: int = 500
    history: float = 0.30
    memory: float = 0.15
    patterns: float = 0.10
    response: float = 0.40
    buffer: float = 0.05

    def __post_init__(self) -> None:
        check_types(self)
        shares = self.history + self.memory + self.patterns + self.response + self.buffer
        if not math.isclose(shares, 1, abs_tol=1e-9):
            raise InvalidInput(f"The budget's five shares add up to {shares:g}; they must make 1.")
        self.allocate()

    def allocate(
        self,
        *,
        system: int | None = None,
        history: int | None = None,
        memory: int | None = None,
        patterns: int | None = None,
    ) -> Allocation:
        """Share out the total, given the tokens that each part needs where that is known.

        Room that one part leaves goes to those that need more (history, then memory, then
        patterns), and what is left after that to the response.
        """
        system = self.system if system is None else checks.count(system, "system")
        room = self.total - system
        if room <= 0:
            raise InvalidInput(
                f"A system prompt of {system:,} tokens leaves nothing of {self.total:,}. "
                "Shorten it or raise the budget's total."
            )
        needs = {"history": history, "memory": memory, "patterns": patterns}
        shares = {name: int(room * getattr(self, name)) for name in needs}
        wanted = {
            name: shares[name] if need is None else checks.count(need, name)
            for name, need in needs.items()
        }
        given = {name: min(shares[name], wanted[name]) for name in needs}
        spare = sum(shares.values()) - sum(given.values())
        for name in needs:
            extra = min(spare, wanted[name] - given[name])
            given[name] += extra
            spare -= extra
        buffer = int(room * self.buffer)
        response = room - buffer - sum(given.values())
        return Allocation(system=system, response=response, buffer=buffer, **given)
