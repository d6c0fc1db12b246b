from wellkept._stores.base import Store


class Decisions(Store):
    _store = "decisions"
