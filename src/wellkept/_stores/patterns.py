from wellkept._stores.base import Store


class Patterns(Store):
    _store = "patterns"
