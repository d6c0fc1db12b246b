from wellkept._stores.base import Store


class Values(Store):
    _store = "values"
