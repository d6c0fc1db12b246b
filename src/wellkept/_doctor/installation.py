"""What lies outside the database: packages, the chat model's name, and Redis."""

from collections.abc import Iterator
from importlib import import_module, metadata

from packaging.requirements import Requirement

from wellkept._core.extras import needs_extra
from wellkept._doctor.findings import Finding
from wellkept._models import resolve_model
from wellkept._volatile.link import ping
from wellkept.errors import WellkeptError

CHECK = "extras"

_BUNDLES = ("all", "dev")


def check_packages() -> Iterator[Finding]:
    try:
        ours = metadata.distribution("wellkept")
    except metadata.PackageNotFoundError:
        yield Finding(CHECK, "warning", "wellkept is not installed as a package.", "Use pip.")
        return
    extras = [name for name in ours.metadata.get_all("Provides-Extra", []) if name not in _BUNDLES]
    lacking, wrong = set(), {}
    for needed in map(Requirement, ours.requires or ()):
        for extra in ("", *extras):
            if not (needed.marker.evaluate({"extra": extra}) if needed.marker else not extra):
                continue
            version = _version(needed.name)
            if version is None and extra:
                lacking.add(extra)
            elif version is None or not needed.specifier.contains(version, prereleases=True):
                wrong[extra, f"{needed.name}{needed.specifier}"] = version or "none"
    message = f"Installed: {', '.join(name for name in extras if name not in lacking) or 'none'}."
    if lacking:
        message += f" Not installed: {', '.join(sorted(lacking))}."
    yield Finding(CHECK, "ok", message)
    # Another package may have brought in a part of an extra that is not in use.
    in_use = {wanted: version for (extra, wanted), version in wrong.items() if extra not in lacking}
    for wanted, version in in_use.items():
        message = f"wellkept needs {wanted}, and found {version}."
        yield Finding(CHECK, "warning", message, f'Run: pip install "{wanted}"')


def check_model(name: str) -> Iterator[Finding]:
    try:
        resolve_model(name)
        with needs_extra(provider := name.partition(":")[0]):
            import_module(provider)
    except WellkeptError as error:
        yield Finding("model", "problem", "It cannot be used.", str(error))
    else:
        yield Finding("model", "ok", f"The SDK for '{name}' is installed. It was not called.")


def check_redis(url: str) -> Iterator[Finding]:
    try:
        ping(url)
    except WellkeptError as error:
        yield Finding("redis", "problem", "It cannot be used.", str(error))
    else:
        yield Finding("redis", "ok", "It answers.")


def _version(package: str) -> str | None:
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return None
