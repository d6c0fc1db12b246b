from wellkept._stores.base import Store


class Procedures(Store):
    _store = "procedures"
