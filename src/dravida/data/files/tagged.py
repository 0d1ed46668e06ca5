"""Reading tagged sentences: CoNLL columns, CoNLL-U, a row a sentence, or a row a word."""

from collections.abc import Iterable, Sequence
from itertools import groupby, islice
from pathlib import Path
from typing import Any

from dravida.data.columns import Columns, asked_column
from dravida.data.examples import Example
from dravida.data.files.layout import ReadOptions, cell_text
from dravida.data.files.tables import Table, naming_file, open_text, read_table, table_of
from dravida.data.labelled import row_ids
from dravida.data.names import named
from dravida.errors import DravidaError

Numbered = list[tuple[int, Example]]

_CONLLU_COLUMNS = ["id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc"]
_TABLE_SUFFIXES = (".json", ".jsonl", ".ndjson", ".parquet", ".xlsx", ".xlsm", ".xls", ".ods")
_LANGUAGE_CODES = {
    "en",
    "te",
    "ta",
    "ml",
    "kn",
    "hi",
    "eng",
    "tel",
    "tam",
    "mal",
    "kan",
    "univ",
    "ne",
    "acro",
    "english",
}


def is_conll(path: Path) -> bool:
    return path.suffix.lower() in (".conll", ".conllu")


def _has_conll_layout(path: Path, options: ReadOptions) -> bool:
    """A word and its columns on each line, and blank lines between sentences."""
    if not path.is_file() or path.suffix.lower() in _TABLE_SUFFIXES:
        return False
    with naming_file(path), open_text(path, options.encoding) as file:
        lines = "".join(islice(file, 500)).strip().splitlines()
    rows = [line.split() for line in lines if line.strip() and not line.startswith("# ")]
    widths = set(map(len, rows))
    is_regular = len(widths) == 1 and min(widths) > 1 and len({row[-1] for row in rows}) <= len(rows) * 0.8
    return is_conll(path) or (is_regular and any(not line.strip() for line in lines))


def looks_tagged(path: Path, options: ReadOptions) -> bool:
    if _has_conll_layout(path, options):
        return True
    columns = read_table(path, options).columns
    return bool(named("word", columns) and named("tag", columns) + named("language", columns))


def sentence_table(path: Path, options: ReadOptions) -> Table:
    """A file to be tagged, as a table with a row for each sentence."""
    if not _has_conll_layout(path, options):
        table = read_table(path, options)
        if not (named("word", table.columns) and named("sentence", table.columns)) or options.text_column:
            return table
        columns = table.whole()
        if any(len(_items(cell)) > 1 for cell in columns[named("word", columns)[0]]):
            return table_of(columns)
    sentences = [sentence for _, sentence in read_tagged(path, options, need_tags=False)]
    tags = {"tags": [row.label for row in sentences]} if any(row.label for row in sentences) else {}
    return table_of({"id": [row.id for row in sentences], "words": [row.input for row in sentences]} | tags)


def read_tagged(path: Path, options: ReadOptions, need_tags: bool = True) -> Numbered:
    """Sentences, each with the row or line that it starts on."""
    if path.is_file() and path.suffix.lower() not in _TABLE_SUFFIXES:
        with naming_file(path), open_text(path, options.encoding) as file:
            lines = [line.rstrip("\r\n") for line in file]
            if is_conll(path) or not _is_table(lines, path):
                return _conll(lines, options, need_tags)
    table = read_table(path, options)
    columns = table.whole()
    with naming_file(path):
        return tagged_sentences(columns, options, table.first_row, need_tags)


def _is_table(lines: list[str], path: Path) -> bool:
    for line in lines[:10]:
        cells = line.replace(",", "\t").replace(";", "\t").replace("|", "\t").split("\t")
        if line.lstrip().startswith('{"') or (named("word", cells) and named("sentence", cells) + named("id", cells)):
            return True
    return path.suffix.lower() == ".csv"


def _conll(lines: list[str], options: ReadOptions, need_tags: bool) -> Numbered:
    separator = "\t" if any("\t" in line.strip() for line in lines) else None
    rows: list[tuple[int, int, list[str]]] = []
    sentence = 0
    for number, line in enumerate(lines, 1):
        cells = [cell.strip(" ") for cell in line.rstrip(" \t").split(separator)]
        is_comment = line.startswith("#") and (len(cells) == 1 if separator else cells[0] == "#" and "=" in cells)
        if not any(cells) or line.startswith("-DOCSTART-"):
            sentence += 1
        elif not (is_comment and (need_tags or line.startswith("# "))):
            rows.append((sentence, number, cells))
    if not rows:
        raise DravidaError("There are no sentences.")
    width = len(rows[0][2])
    for _, number, cells in rows:
        if len(cells) != width:
            raise DravidaError(f"Line {number} has {len(cells)} columns, but line {rows[0][1]} has {width}.")
    if width == len(_CONLLU_COLUMNS):
        names = _CONLLU_COLUMNS
        rows = [row for row in rows if row[2][0].isdigit()]  # not multiword ranges, nor empty nodes
    elif named("word", rows[0][2]) and named("tag", rows[0][2]) + named("language", rows[0][2]):
        names = rows.pop(0)[2]
    else:
        names = _conll_names([cells for _, _, cells in rows])
    columns = {name: [cells[index] for _, _, cells in rows] for index, name in enumerate(names)}
    return _from_words(columns, [row[0] for row in rows], [row[1] for row in rows], options, need_tags)


def _conll_names(rows: list[list[str]]) -> list[str]:
    """The word comes first, after any running number. The tag is the last column that does not hold languages."""
    names = [f"column_{index + 1}" for index in range(len(rows[0]))]
    word = int(len(names) > 2 and all(row[0].isdigit() for row in rows))
    names[word] = "word"
    others = list(range(word + 1, len(names)))
    for index in others:
        if sum(row[index].lower() in _LANGUAGE_CODES for row in rows) > 0.8 * len(rows):
            names[index] = "language"
            others.remove(index)
            break
    if others:
        names[others[-1]] = "tag"
    return names


def _roles(columns: Columns, options: ReadOptions, need_tags: bool) -> tuple[str, str | None, str | None]:
    """The word, tag and language columns."""
    words = [asked_column(columns, options.text_column)] if options.text_column else named("word", columns)
    words = words or named("text", columns)
    languages = named("language", columns)
    tags = [asked_column(columns, options.label_column)] if options.label_column else named("tag", columns) + languages
    if not words or (need_tags and not tags):
        role, flag = ("tags", "label") if words else ("words", "text")
        raise DravidaError(f"Cannot tell which column holds the {role} ({', '.join(columns)}). Pass --{flag}_column.")
    return words[0], next(iter(tags), None), next((name for name in languages if name not in tags[:1]), None)


def _from_words(
    columns: Columns, sentences: Sequence[Any], numbers: Sequence[int], options: ReadOptions, need_tags: bool
) -> Numbered:
    roles = _roles(columns, options, need_tags)
    examples: Numbered = []
    for _, positions in groupby(range(len(sentences)), sentences.__getitem__):
        rows = [row for row in positions if any(cell_text(columns[name][row]) for name in roles if name)]
        words, tags, languages = ([cell_text(columns[name][row]) for row in rows] if name else None for name in roles)
        if rows:
            examples.append((numbers[rows[0]], Example(words, tags or [], str(len(examples) + 1), languages)))
    return examples


def _items(cell: Any) -> list[str]:
    return (
        list(map(cell_text, cell))
        if isinstance(cell, Iterable) and not isinstance(cell, str)
        else cell_text(cell).split()
    )


def tagged_sentences(columns: Columns, options: ReadOptions, first_row: int = 1, need_tags: bool = True) -> Numbered:
    """From a table with a row a word and a sentence id, or with a row a sentence."""
    word, tag, language = _roles(columns, options, need_tags)
    numbers = range(first_row, first_row + len(columns[word]))
    markers = [name for name in named("sentence", columns) + named("id", columns) if name != word]
    if all(len(_items(cell)) <= 1 and not isinstance(cell, list) for cell in columns[tag or word]):
        if not markers:
            raise DravidaError("A table with a row a word needs a `sentence_id` column.")
        sentences, current = [], ""
        for cell in columns[markers[0]]:
            current = cell_text(cell).strip() or current  # often given only on a sentence's first word
            sentences.append(current)
        return _from_words(columns, sentences, numbers, options, need_tags)
    examples = []
    for index, (number, row_id) in enumerate(zip(numbers, row_ids(columns))):
        words, tags = _items(columns[word][index]), _items(columns[tag or word][index])
        languages = _items(columns[language][index]) if language else []
        if tags and len(tags) != len(words):
            raise DravidaError(f"Row {number} has {len(words)} words but {len(tags)} tags.")
        examples.append((number, Example(words, tags, row_id, languages if len(languages) == len(words) else None)))
    return examples
