"""Flags made from the library's declarations. Values are checked there, so a command passes on only what was typed."""

import json
from argparse import SUPPRESS, Action, ArgumentError, ArgumentParser, Namespace, _ActionsContainer
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from msgspec import inspect

from dravida.errors import DravidaError
from dravida.options import ALIASES, Option, declared

_PLACEHOLDERS: dict[type, str] = {
    inspect.BoolType: "true|false",
    inspect.IntType: "N",
    inspect.TupleType: "N",
    inspect.FloatType: "X",
    inspect.DictType: "JSON",
    inspect.ListType: "JSON",
}


def _value(text: str, kind: inspect.Type) -> object:
    if isinstance(kind, inspect.StrType | inspect.LiteralType) and text != "null":
        return text
    try:
        return json.loads(text.lower() if text in ("True", "False") else text)
    except (ValueError, RecursionError):
        return text


class _Store(Action):
    def __init__(self, kind: inspect.Type, **settings: Any) -> None:
        super().__init__(**settings)
        self.kind = kind

    def __call__(self, parser: ArgumentParser, namespace: Namespace, texts: Any, flag: str | None = None) -> None:
        item_kind = getattr(self.kind, "item_type", self.kind)
        values = [_value(text, item_kind) for text in ([texts] if isinstance(texts, str) else texts or [])]
        if isinstance(self.kind, inspect.ListType) and not (len(values) == 1 and isinstance(values[0], list | None)):
            setattr(namespace, self.dest, [*(getattr(namespace, self.dest, None) or []), *values])
        else:
            setattr(namespace, self.dest, values if len(values) > 1 else values[0] if values else True)


def _add(group: _ActionsContainer, option: Option, has_positionals: bool) -> None:
    name, kind = option.name, option.kind
    flags = [f"--{name}", *(f"--{alias}" for alias, meant in ALIASES.items() if meant == name)]
    is_switch = isinstance(kind, inspect.BoolType | inspect.AnyType)
    if is_switch:
        group.add_argument(f"--no_{name}", dest=name, action="store_false", default=SUPPRESS, help=SUPPRESS)
        # Where it could swallow a model or a file, a switch takes no `true` or `false`.
        count: int | str | None = 0 if has_positionals else "*" if isinstance(kind, inspect.AnyType) else "?"
    else:
        count = "*" if isinstance(kind, inspect.ListType) else "+" if isinstance(kind, inspect.TupleType) else None
    item_kind = getattr(kind, "item_type", kind)
    choices = getattr(item_kind, "values", ())
    shown_default = f" (default: {option.default})" if option.default and not is_switch else ""
    group.add_argument(
        *flags,
        action=_Store,
        kind=kind,
        nargs=count,
        default=SUPPRESS,
        metavar="|".join(choices) or _PLACEHOLDERS.get(type(item_kind), "NAME"),
        help=(option.description + shown_default).strip().replace("%", "%%"),
    )


def add_options(
    group: _ActionsContainer, *declarations: type, leave_out: Iterable[str] = (), has_positionals: bool = True
) -> None:
    for declaration in declarations:
        for option in declared(declaration).values():
            if option.name not in leave_out:
                _add(group, option, has_positionals)


def add_settings(parser: ArgumentParser, families: Mapping[Any, type]) -> None:
    """Each setting once, under the families that have it. A recipe sets the defaults, so none is shown."""
    owners: dict[str, list[str]] = defaultdict(list)
    options: dict[str, Option] = {}
    for family, settings in families.items():
        for name, option in declared(settings).items():
            owners[name].append(family)
            options.setdefault(name, Option(name, option.kind, option.description, None))
    for title in dict.fromkeys(map(", ".join, owners.values())):
        group = parser.add_argument_group(f"settings of {title}")
        for name in (name for name in options if ", ".join(owners[name]) == title):
            _add(group, options[name], has_positionals=False)


def parse_with_training_arguments(parser: ArgumentParser, argv: list[str]) -> dict[str, Any]:
    """Any further flag is taken for a field of `TrainingArguments`, which is too slow to import for every command."""
    further = [word[2:].partition("=")[0] for word in parser.parse_known_args(argv)[1] if word.startswith("--")]
    for name in dict.fromkeys(name.removeprefix("no_") for name in further):
        try:
            _add(parser, Option(name, inspect.AnyType(), "", None), has_positionals=False)
        except ArgumentError:
            raise DravidaError(f"--{name} takes a value, so there is no --no_{name}.") from None
    arguments, strays = parser.parse_known_args(argv)
    if strays and argv[max(0, argv.index(strays[0]) - 2)].replace("-", "_") == "__label_column":
        raise DravidaError("--label_column takes one column. For a column for each label, pass --label_columns.")
    if strays:
        raise DravidaError(f"Unexpected argument {strays[0]!r}. Files go after --train_file, --test_file and so on.")
    return vars(arguments)
