from wellkept._stores.base import Store


class Graph(Store):
    _store = "graph"
