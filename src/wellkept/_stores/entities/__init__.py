from wellkept._stores.entities.store import Entities

__all__ = ["Entities"]
