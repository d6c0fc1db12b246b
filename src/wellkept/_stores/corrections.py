from wellkept._stores.base import Store


class Corrections(Store):
    _store = "corrections"
