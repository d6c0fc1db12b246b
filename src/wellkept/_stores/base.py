"""What all stores have in common."""

from typing import ClassVar

from wellkept._runtime.access import Access
from wellkept.errors import StoreDisabled


class Store:
    _store: ClassVar[str]  # its name in `Settings.disabled_stores`

    def __init__(self, access: Access) -> None:
        if not access.runtime.enabled(self._store):
            raise StoreDisabled(
                f"The store '{self._store}' is switched off. Take it out of disabled_stores."
            )
        self._access = access
        self._check = access.check
