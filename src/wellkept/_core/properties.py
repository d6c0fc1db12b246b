"""Properties that are declared in one line, and still have a type."""

from typing import TYPE_CHECKING, Generic, TypeVar

_Value = TypeVar("_Value")


class TypedProperty(property, Generic[_Value]):
    """Type checkers know the value of a property only where it is written with `@property`."""

    if TYPE_CHECKING:

        def __get__(self, instance: object, owner: type | None = None) -> _Value: ...  # type: ignore[override]
