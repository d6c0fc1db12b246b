"""Text files at virtual paths, with their earlier versions."""

from wellkept._stores.files.store import File, FileInfo, Files

__all__ = ["File", "FileInfo", "Files"]
