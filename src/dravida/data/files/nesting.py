"""Finding the records in a JSON value, and flattening each to dotted column names."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from dravida.data.files.layout import ReadOptions
from dravida.data.names import column_key, named
from dravida.errors import DravidaError, unknown

Record = dict[str, Any]
_SAMPLE_RECORDS = 50


def _is_records(value: object) -> bool:
    return type(value) is list and bool(value) and all(type(item) is dict for item in value)


def flattened(record: Record, prefix: str = "") -> Record:
    """`{"a": {"b": 1}}` gives `a.b`. So does `{"a": [{"b": 1}, {"b": 2}]}`, with a list of the values."""
    flat: Record = {}
    for key, value in record.items():
        if type(value) is dict:
            flat |= flattened(value, f"{prefix}{key}.")
        elif _is_records(value):
            for item in value:
                for name, cell in flattened(item, f"{prefix}{key}.").items():
                    if type(flat.get(name)) is not list:
                        flat[name] = []
                    flat[name].extend(cell if type(cell) is list else [cell])
        else:
            flat[prefix + key] = value
    return flat


def names_text(names: Iterable[str], options: ReadOptions) -> bool:
    """Whether one of the names is that of the text."""
    if options.text_column:
        return column_key(options.text_column) in {
            column_key(part) for name in names for part in (name, name.rpartition(".")[2])
        }
    return bool(named("text", names))


def holds_text(records: Iterable[Record], options: ReadOptions) -> bool:
    return names_text({name for record in records for name, cell in record.items() if type(cell) is str}, options)


def _hold_text(records: Sequence[Record], options: ReadOptions) -> bool:
    return holds_text(map(flattened, records[:_SAMPLE_RECORDS]), options)


def _lists(record: Record, prefix: str = "") -> Iterator[tuple[str, list[Record]]]:
    """Each list of records inside a record, under its dotted name."""
    for key, value in record.items():
        if type(value) is dict:
            yield from _lists(value, f"{prefix}{key}.")
        elif _is_records(value):
            yield prefix + key, value
        elif type(value) is list and value and all(type(item) is str for item in value) and named("text", [key]):
            yield prefix + key, [{key: item} for item in value]


def _lists_of_texts(records: Iterable[Record], options: ReadOptions) -> Iterator[tuple[str, list[Record]]]:
    for record in records:
        for name, inner in _lists(record):
            # A list of words under `text` or `sentence` is one sentence, unless its items are sentences themselves.
            is_words = all(len(item) == 1 and " " not in str(*item.values()) for item in inner)
            is_annotation = any("start" in key or "offset" in key for key in flattened(inner[0]))
            if not is_words and not is_annotation and _hold_text(inner, options):
                yield name, inner


def inner_list(records: Sequence[Record], options: ReadOptions) -> str | None:
    """Where the texts are, if the records only wrap them: pages of an API's answer, or videos with their comments."""
    if _hold_text(records, options):
        return None
    return next((name for name, _ in _lists_of_texts(records[:_SAMPLE_RECORDS], options)), None)


def further_texts(records: Iterable[Record]) -> str | None:
    """A list of texts inside rows that have a text of their own: a comment's replies, or a post's comments."""
    for name, inner in _lists_of_texts(records, ReadOptions()):
        texts = (item[column] for item in map(flattened, inner) for column in named("text", item))
        if any(type(text) is str and " " in text for text in texts):  # not hashtags
            return name
    return None


def has_list(records: Iterable[Record], name: str | None) -> bool:
    return bool(name) and any(name in dict(_lists(record)) for record in records)


def unwrapped(records: Iterable[Record], name: str) -> Iterator[Record]:
    """The records in each one's inner list, with its own fields under `parent`."""
    for record in records:
        own = {key: value for key, value in record.items() if key != name.partition(".")[0]}
        for inner in dict(_lists(record)).get(name, []):
            yield {**inner, "parent": own}


def _from_columns(document: Record) -> list[Record] | None:
    """The records of a table as pandas writes it: split, by column or by index."""
    values = list(document.values())
    if type(document.get("columns")) is list and type(document.get("data")) is list:
        return [dict(zip(map(str, document["columns"]), row)) for row in document["data"] if type(row) is list]
    if all(type(value) is list and not _is_records(value) for value in values) and len(set(map(len, values))) == 1:
        return [dict(zip(document, row)) for row in zip(*values)]
    if not values or not all(type(value) is dict for value in values) or any(_lists(document)):
        return None
    if named("text", document) or all(key.isdigit() for key in values[0]):
        rows = dict.fromkeys(key for column in values for key in column)
        return [{name: column.get(row) for name, column in document.items()} for row in rows]
    return [record if key.isdigit() else {"key": key, **record} for key, record in document.items()]


def document_records(document: Any, options: ReadOptions) -> list[Any]:
    """The rows of a whole JSON file."""
    if type(document) is not dict:
        return document if type(document) is list else [document]
    if (records := _from_columns(document)) is not None:
        return records
    lists = dict(_lists(document))
    if options.sheet and lists:
        if options.sheet in lists:
            return lists[options.sheet]
        if not (lists := {name: inner for name, inner in lists.items() if has_list(inner, options.sheet)}):
            raise unknown("list of records", options.sheet, dict(_lists(document)))
    likely = [name for name, inner in lists.items() if _hold_text(inner, options) or inner_list(inner, options)]
    if not lists and [] in document.values() and not _hold_text([document], options):
        return []  # an answer with no items
    if not lists or (not likely and holds_text([document], options)):
        return [document]
    depth = min(name.count(".") for name in likely or lists)
    nearest = [name for name in likely or lists if name.count(".") == depth]
    if len(nearest) > 1:
        raise DravidaError(f"Several lists hold records ({', '.join(nearest[:10])}). Pick one with `sheet=`.")
    return lists[nearest[0]]
