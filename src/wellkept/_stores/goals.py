from wellkept._stores.base import Store


class Goals(Store):
    _store = "goals"
