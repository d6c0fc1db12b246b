from wellkept._stores.base import Store


class Entities(Store):
    _store = "entities"
