from wellkept._runtime.access import Access
from wellkept._stores.base import Store


class WorkingMemory(Store):
    _store = "working"

    def __init__(self, access: Access, session_id: str) -> None:
        super().__init__(access)
        self._session = session_id
