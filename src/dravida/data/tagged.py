"""Reading tagged sentences: lines of text (see `conll`), or a table with a row a sentence or a row a word."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import Any

from dravida.data.cells import cell_list, cell_text, is_nested
from dravida.data.columns import SAMPLE_ROWS, Columns, asked_column, row_ids
from dravida.data.examples import Example
from dravida.data.files.conll import conll_words, has_conll_layout, joined_words, tag_joiner
from dravida.data.files.layout import ReadOptions
from dravida.data.files.tables import file_format, read_table
from dravida.data.files.text import first_lines, lines_of, naming_file, open_text
from dravida.data.names import named
from dravida.data.table import Reading, RowNumbers, Table, table_of
from dravida.errors import DravidaError
from dravida.processes import say

Numbered = list[tuple[int, Example]]

_SENTENCE_ENDS = frozenset(".!?।…")
_LONGEST_SENTENCE = 100


def _sample(path: Path, options: ReadOptions) -> list[str] | None:
    """The first lines, if the file is lines of text."""
    if file_format(path, options) != "lines":
        return None
    with naming_file(path), open_text(path, options.encoding) as file:
        return first_lines(file)


def _is_conll(path: Path) -> bool:
    return path.suffix.lower() in (".conll", ".conllu")


def _is_tagged_lines(path: Path, options: ReadOptions) -> bool:
    lines = _sample(path, options)
    return lines is not None and (_is_conll(path) or has_conll_layout(lines) or bool(tag_joiner(lines)))


def looks_tagged(path: Path, options: ReadOptions) -> bool:
    if _is_tagged_lines(path, options):
        return True
    columns = read_table(path, options).columns
    return bool(named("word", columns) and named("tag", columns) + named("language", columns))


def sentence_table(path: Path, options: ReadOptions, keep_nesting: bool = False) -> Table:
    """A file to be tagged. Tagged lines become a table with a row for each sentence."""
    if not _is_tagged_lines(path, options):
        return read_table(path, options, keep_nesting)
    table = table_of_sentences(read_tagged(path, options, need_tags=False))
    return replace(table, reading=Reading(path.name, "tagged lines"))


def table_of_sentences(numbered: Numbered) -> Table:
    sentences = [sentence for _, sentence in numbered]
    tags = {"tags": [row.label for row in sentences]} if any(row.label for row in sentences) else {}
    return table_of({"id": [row.id for row in sentences], "words": [row.input for row in sentences]} | tags)


def is_tagged_table(path: Path, options: ReadOptions) -> bool:
    """Whether a file of tagged sentences has named columns, and is not lines of text."""
    sample = _sample(path, options)
    return sample is None or (not _is_conll(path) and not tag_joiner(sample) and _is_table(sample, path))


def read_tagged(path: Path, options: ReadOptions, need_tags: bool = True) -> Numbered:
    """Sentences, each with the row or line that it starts on."""
    with naming_file(path):
        if is_tagged_table(path, options):
            table = read_table(path, options)
            return tagged_sentences(table.whole(), options, table, need_tags)
        joiner = None if _is_conll(path) else tag_joiner(_sample(path, options) or [])
        with open_text(path, options.encoding) as file:
            lines = [line.rstrip("\r\n") for line in lines_of(file)]
        columns, sentences, numbers = joined_words(lines, joiner) if joiner else conll_words(lines, need_tags)
        roles = _roles(columns, options, need_tags)
    if need_tags:
        kind = f"word{joiner}TAG lines" if joiner else "a word a line"
        say(str(Reading(path.name, kind, text_column=roles[0], label_column=roles[1])))
    return _from_words(columns, sentences, numbers, roles)


def _is_table(lines: list[str], path: Path) -> bool:
    has_breaks = any(not line.strip() for line in "".join(lines).strip().splitlines())
    for line in lines[:10]:
        cells = line.replace(",", "\t").replace(";", "\t").replace("|", "\t").split("\t")
        if named("word", cells) and (named("sentence", cells) + named("id", cells) or not has_breaks):
            return True
        if named("text", cells) and named("tag", cells) and not has_breaks:
            return True
    return path.suffix.lower() == ".csv"


def _roles(columns: Columns, options: ReadOptions, need_tags: bool) -> tuple[str, str | None, str | None]:
    """The word, tag and language columns."""
    words = [asked_column(columns, options.text_column)] if options.text_column else named("word", columns)
    words = words or named("text", columns)
    languages = named("language", columns)
    tags = [asked_column(columns, options.label_column)] if options.label_column else named("tag", columns) + languages
    if not words or (need_tags and not tags):
        role, flag = ("tags", "label") if words else ("words", "text")
        raise DravidaError(f"Cannot tell which column holds the {role} ({', '.join(columns)}). Pass `{flag}_column=`.")
    return words[0], next(iter(tags), None), next((name for name in languages if name not in tags[:1]), None)


def _from_words(
    columns: Columns, sentences: Sequence[object], numbers: Sequence[int], roles: Sequence[str | None]
) -> Numbered:
    examples: Numbered = []
    for _, positions in groupby(range(len(sentences)), sentences.__getitem__):
        rows = [row for row in positions if any(cell_text(columns[name][row]) for name in roles if name)]
        words, tags, languages = ([cell_text(columns[name][row]) for row in rows] if name else None for name in roles)
        if rows:
            examples.append((numbers[rows[0]], Example(words, tags or [], str(len(examples) + 1), languages)))
    return examples


def _items(cell: object) -> list[str]:
    items = cell_list(cell)
    return cell_text(cell).split() if items is None else items


def has_a_row_a_word(cells: Sequence[Any]) -> bool:
    """Judged by the words, of which a few may hold a space, or by their tags."""
    sample = cells[:SAMPLE_ROWS]
    is_several = [len(_items(cell)) > 1 for cell in sample]
    return all(cell_list(cell) is None for cell in sample[:20]) and sum(is_several) * 10 <= len(sample)


def sentence_marker(columns: Columns, word: str) -> str | None:
    """The column that says which sentence each word is in. An `id` that never repeats only numbers the words."""
    ids = [name for name in named("id", columns) if len(set(map(cell_text, columns[name]))) < len(columns[name])]
    return next((name for name in named("sentence", columns) + ids if name != word), None)


def sentences_of_words(columns: Columns, word: str, numbers: Sequence[int]) -> list[object]:
    """For each row of a table with a row a word, a value that changes where a sentence starts."""
    sentences: list[object] = []
    if marker := sentence_marker(columns, word):
        marks = [cell_text(cell).strip() for cell in columns[marker]]
        # An id that counts the words starts again with each sentence.
        is_counter = not named("sentence", [marker]) and marks[:2] in (["0", "1"], ["1", "2"])
        for row, mark in enumerate(marks):
            if is_counter:
                mark = str(row) if mark == marks[0] else ""
            sentences.append(mark or (sentences[-1] if sentences else ""))  # often only on a sentence's first word
        return sentences
    words = [cell_text(cell).strip() for cell in columns[word]]
    ends = [set(text) <= _SENTENCE_ENDS or after > at + 1 for text, at, after in zip(words, numbers, [*numbers[1:], 0])]
    # With hardly a full stop or a blank row, it is a list of words, and their neighbours mean nothing.
    is_list, start = sum(ends) * _LONGEST_SENTENCE < len(words) or not any(ends), 0
    for row, is_end in enumerate(ends):
        sentences.append(start)
        if is_end or is_list or row + 1 - start == _LONGEST_SENTENCE:
            start = row + 1
    return sentences


def tagged_sentences(
    columns: Columns, options: ReadOptions, table: Table | None = None, need_tags: bool = True
) -> Numbered:
    """From a row a word or a row a sentence. Given the columns' `table`, it tells the user what was read."""
    roles = word, tag, language = _roles(columns, options, need_tags)
    if table and need_tags:
        table.took(word, tag)
    numbers = (table.row_numbers if table else RowNumbers()).of_first(len(columns[word]))
    if has_a_row_a_word(columns[tag or word]):
        if not has_a_row_a_word(columns[word]):
            raise DravidaError(f"{word!r} holds sentences, but {tag!r} has one label a row. Train a classifier on it.")
        return _from_words(columns, sentences_of_words(columns, word, numbers), numbers, roles)
    examples = []
    for index, (number, row_id) in enumerate(zip(numbers, row_ids(columns))):
        words, tags = _items(columns[word][index]), _items(columns[tag or word][index])
        languages = _items(columns[language][index]) if language else []
        if isinstance(cell := columns[tag or word][index], list) and any(map(is_nested, cell)):
            raise DravidaError(f"Row {number} marks spans ({cell!s:.40}), which are not read. Export it as CoNLL.")
        if tags and len(tags) != len(words):
            raise DravidaError(f"Row {number} has {len(words)} words but {len(tags)} tags.")
        examples.append((number, Example(words, tags, row_id, languages if len(languages) == len(words) else None)))
    return examples
