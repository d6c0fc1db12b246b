from wellkept._stores.base import Store


class Files(Store):
    _store = "files"
