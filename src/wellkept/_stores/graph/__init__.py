from wellkept._stores.graph.store import Graph

__all__ = ["Graph"]
