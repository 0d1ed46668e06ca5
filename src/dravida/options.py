"""An option is declared once, as a field. Python's keywords are checked against it, and its flag is made from it."""

import os
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from typing import Annotated, Literal, TypeVar, get_args

import msgspec
from msgspec import inspect

from dravida.errors import DravidaError

Count = Annotated[int, msgspec.Meta(gt=0)]
CountOrZero = Annotated[int, msgspec.Meta(ge=0)]
Positive = Annotated[float, msgspec.Meta(gt=0)]
NonNegative = Annotated[float, msgspec.Meta(ge=0)]
Share = Annotated[float, msgspec.Meta(ge=0, le=1)]
Seed = Annotated[int, msgspec.Meta(ge=0, lt=2**31)]
Metric = Literal["macro_f1", "weighted_f1", "accuracy"]
AnyMetric = Literal[Metric, "micro_f1", "samples_f1"]  # the last two are for multi-label rows

ALIASES = {"splits": "random_splits", "overwrite_output_dir": "overwrite"}

Declaration = TypeVar("Declaration")


class Options(msgspec.Struct, forbid_unknown_fields=True, kw_only=True, frozen=True):
    """The base of every declaration."""


class Option(msgspec.Struct):
    name: str
    kind: inspect.Type  # of a value other than None
    description: str
    default: object


def about(description: str) -> msgspec.Meta:
    """What `--help` says of an option."""
    return msgspec.Meta(description=description)


def check_metric(metric: str | None, multi_label: bool) -> None:
    if metric and not multi_label and metric not in get_args(Metric):
        raise DravidaError(
            f'`metric="{metric}"` is for multi-label rows. With one label a row it equals accuracy: pass that.'
        )


def declared(declaration: type) -> dict[str, Option]:
    """The options of an `Options` class or a dataclass."""
    described = inspect.type_info(declaration)
    assert isinstance(described, inspect.StructType | inspect.DataclassType)
    options = {}
    for field in described.fields:
        noted = field.type if isinstance(field.type, inspect.Metadata) else inspect.Metadata(field.type)
        kind, description = noted.type, (noted.extra_json_schema or {}).get("description", "")
        if isinstance(kind, inspect.UnionType):
            kind = next(one for one in kind.types if not isinstance(one, inspect.NoneType))
        default = None if field.default is msgspec.NODEFAULT else field.default
        options[field.name] = Option(field.name, kind, description, default)
    return options


def plain(value: object) -> object:
    """Paths as strings, and NumPy's numbers and arrays as Python's."""
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, list | tuple):
        return list(map(plain, value))
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    return value.tolist() if hasattr(value, "tolist") else value


def _as_declared(value: object, kind: inspect.Type) -> object:
    value = plain(value)
    if isinstance(kind, inspect.ListType) and isinstance(value, str):
        return [value]
    return str(value) if isinstance(kind, inspect.StrType) and type(value) is int else value


def converted(declaration: type[Declaration], given: Mapping[str, object]) -> Declaration:
    """The given values with their declared types, or an error that names the first bad one."""
    options = declared(declaration)
    refuse_unknown(given, options)
    values = {name: _as_declared(value, options[name].kind) for name, value in given.items()}
    try:
        return msgspec.convert(values, declaration, strict=False)
    except msgspec.ValidationError as error:
        reason, _, place = str(error).partition(" - at `$.")
        name = place.rstrip("`").partition("[")[0]
        if name not in options:
            raise DravidaError(f"{error}.") from error
        kind = getattr(options[name].kind, "item_type", options[name].kind)
        if isinstance(kind, inspect.LiteralType):
            reason = f"Choose from: {', '.join(map(str, kind.values))}"
        raise DravidaError(f"Bad value {given[name]!r:.80} for `{name}=`. {reason}.") from error


def take(declaration: type[Declaration], given: dict[str, object]) -> Declaration:
    """Remove a declaration's options from `given`, and check them."""
    names = [name for name in given if ALIASES.get(name, name) in declared(declaration)]
    return converted(declaration, {ALIASES.get(name, name): given.pop(name) for name in names})


def refuse_unknown(given: Iterable[str], known: Iterable[str]) -> None:
    names = list(known)
    for name in given:
        if name not in names:
            raise unknown_option(name, names)


def unknown_option(name: str, known: Iterable[str]) -> DravidaError:
    names = list(known)
    longer = [each for each in names if each.endswith(f"_{name}")]  # `epochs` for `num_train_epochs`
    close = get_close_matches(name, longer, n=2, cutoff=0) or get_close_matches(name, names, n=1)
    guess = f" Did you mean {' or '.join(f'`{each}=`' for each in dict.fromkeys(close))}?" if close else ""
    listing = f" Choose from: {', '.join(f'`{each}=`' for each in names)}." if len(names) <= 30 else ""
    return DravidaError(f"Unknown option `{name}=`.{guess}{listing}")
