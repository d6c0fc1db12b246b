"""A file may hold the data of several people. A scope takes that of one."""

from collections import Counter, defaultdict

from wellkept._core.advice import option
from wellkept._transfer.items import AccountNames, Item
from wellkept._transfer.report import listed, none_called, quoted
from wellkept._transfer.sources import Source
from wellkept.errors import InvalidInput


class Accounts:
    def __init__(self) -> None:
        self._items: Counter[str] = Counter()
        self._names: dict[str, tuple[str, ...]] = {}
        self._by_source: defaultdict[Source, set[str]] = defaultdict(set)
        self._local: set[str] = set()
        self._chosen: str | None = None

    def count(self, item: Item, source: Source, *, is_local: bool = False) -> None:
        """`is_local` is for an id on a self-hosted server, which its owner has nowhere else."""
        if item.account and isinstance(item, AccountNames):
            self._names[item.account] = item.names
        elif item.account:
            self._items[item.account] += 1
            self._by_source[source].add(item.account)
            self._local.update([item.account] if is_local else [])

    def choose(self, wanted: str | None) -> str | None:
        """By id, e-mail address or name. Without one, there must be no choice to make."""
        if wanted is None:
            others = [account for account in self._items if account not in self._local]
            if len(others) > 1 or len(self._local) > 1:
                raise InvalidInput(
                    f"This holds the data of {len(self._items)} accounts, so nothing was imported. "
                    f"Pick one with {option('account')}: {listed(self._shown())}."
                )
            return next(iter(others), None)
        named = [
            account
            for account in self._items
            if wanted.casefold() in (name.casefold() for name in self._names.get(account, ()))
        ]
        if wanted not in self._items and len(named) != 1:
            raise none_called(wanted, "account", "account", self._shown())
        self._chosen = wanted if wanted in self._items else named[0]
        return self._chosen

    def reason_to_skip(self, item: Item, source: Source) -> str | None:
        """Why an item is left out, if it is."""
        if self._chosen is None or item.account == self._chosen:
            return None
        if item.account:
            return "records of other accounts"
        others = self._by_source[source] - {self._chosen}
        return "records of no account, in a file that holds others'" if others else None

    def _shown(self) -> list[str]:
        shown = []
        for account, count in self._items.most_common():
            details = [*map(quoted, self._names.get(account, ())), f"{count:,} found"]
            shown.append(f"{quoted(account)} ({', '.join(details)})")
        return shown
