"""Files, with their folders, earlier versions and passages."""

from wellkept._context.sections import files
from wellkept._kinds.declaration import Display, MemoryKind
from wellkept._kinds.routes import RouteGroup
from wellkept._stores.files.passages import FILE_PASSAGE
from wellkept._stores.files.store import Files
from wellkept._stores.files.tree import FILE, FILE_VERSION, FOLDER
from wellkept._tools import files as tools

_route = RouteGroup("Files", Files)

FILES = MemoryKind(
    name="files",
    store=Files,
    records=[FILE, FOLDER, FILE_VERSION, FILE_PASSAGE],
    sections=[files.FILES],
    tools=[tools.memory],
    routes=[
        _route("GET /files", Files.list),
        _route("PUT /files", Files.write),
        _route("DELETE /files", Files.delete),
        _route("GET /files/content", Files.read),
        _route("GET /files/versions", Files.versions),
        _route("POST /files/rename", Files.rename),
        _route("GET /files/{id}", Files.get),
    ],
    display={
        FILE: Display(
            "file-text", "amber", view="files?file={id}", also_forgotten="All its versions go too."
        )
    },
)
