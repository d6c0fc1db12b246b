from wellkept._stores.base import Store


class Learnings(Store):
    _store = "learnings"
