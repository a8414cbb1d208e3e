"""Option groups: functions whose parameters are options, and whose result is one finished object.

A command takes a group as one parameter, `Annotated[Result, Group(function)]`, and so may another
group. The command line and the Python API both read their options from these declarations.
"""

import functools
import inspect
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from inspect import Parameter
from typing import Any, TypeVar

T = TypeVar("T")


class Borrowed:
    """Marks a parameter that declares no option, but has its value if the command declares it."""


def marker(parameter: Parameter, kind: type[T]) -> T | None:
    """The part of the parameter's `Annotated` type that is of this kind."""
    metadata = getattr(parameter.annotation, "__metadata__", ())
    return next((item for item in metadata if isinstance(item, kind)), None)


@dataclass(frozen=True)
class Group:
    make: Callable[..., Any]
    without: Collection[str] = ()
    """Parameters, at any depth, that are not offered and keep their defaults."""

    def options(self) -> dict[str, Parameter]:
        """By name, with those of the groups inside it."""
        found: dict[str, Parameter] = {}
        for parameter in inspect.signature(self.make).parameters.values():
            if marker(parameter, Borrowed):
                continue
            inner = marker(parameter, Group)
            for option in inner.options().values() if inner else [parameter]:
                option = option.replace(kind=Parameter.KEYWORD_ONLY)
                if found.setdefault(option.name, option) != option:
                    raise TypeError(f"{self.make.__qualname__} has two options {option.name}")
        if unknown := set(self.without) - set(found):
            raise TypeError(f"{self.make.__qualname__} has no options {sorted(unknown)}")
        return {name: option for name, option in found.items() if name not in self.without}

    def build(self, values: Mapping[str, object]) -> Any:
        """Calls the function, after those of the groups inside it."""
        values = {name: value for name, value in values.items() if name not in self.without}
        arguments = {}
        for name, parameter in inspect.signature(self.make).parameters.items():
            if inner := marker(parameter, Group):
                arguments[name] = inner.build(values)
            elif name in values:
                arguments[name] = values[name]
        return self.make(**arguments)


def flattened(command: Callable[..., None]) -> Callable[..., None]:
    """The command as Typer needs it, with one parameter for each option."""
    group = Group(command)
    options = group.options()

    @functools.wraps(command)
    def call(**values: object) -> None:
        group.build(values)

    call.__signature__ = inspect.Signature(list(options.values()))  # type: ignore[attr-defined]
    call.__annotations__ = {name: option.annotation for name, option in options.items()}
    return call
