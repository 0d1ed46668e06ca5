"""Tagged sentences as lines of text: CoNLL columns, CoNLL-U, or a sentence a line of `word/TAG`."""

from typing import NamedTuple

from dravida.data.names import named
from dravida.errors import DravidaError

_CONLLU_COLUMNS = ["id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc"]
_LANGUAGE_CODES = set("en te ta ml kn hi eng tel tam mal kan univ ne acro english".split())  # noqa: SIM905
_JOINERS = "/_|\\"


class WordLines(NamedTuple):
    """A row for each word, with the sentence that it is in and the line that it is on."""

    columns: dict[str, list[str]]
    sentences: list[int]
    numbers: list[int]


def has_conll_layout(lines: list[str]) -> bool:
    """A word and its columns on each line, and blank lines between sentences."""
    lines = "".join(lines).strip().splitlines()
    rows = [line.split() for line in lines if line.strip() and not line.startswith("# ")]
    widths = set(map(len, rows))
    is_regular = len(widths) == 1 and min(widths) > 1 and len({row[-1] for row in rows}) <= len(rows) * 0.8
    return is_regular and any(not line.strip() for line in lines)


def tag_joiner(lines: list[str]) -> str | None:
    """The mark between each word and its tag, if the lines are sentences of `word/TAG`."""
    words = " ".join(lines).split()
    for joiner in _JOINERS:
        pairs = [word.rpartition(joiner) for word in words]
        tags = [tag for word, _, tag in pairs if word and tag]
        if len(tags) > 0.9 * len(words) and len(set(tags)) < len(tags) and len(words) > sum(map(bool, lines)):
            return joiner
    return None


def joined_words(lines: list[str], joiner: str) -> WordLines:
    words, tags, numbers = [], [], []
    for number, line in enumerate(lines, 1):
        for pair in line.split():
            word, _, tag = pair.rpartition(joiner)
            if not word or not tag:
                raise DravidaError(f"Line {number} has {pair!r:.40}, which is not word{joiner}TAG.")
            words.append(word)
            tags.append(tag)
            numbers.append(number)
    return WordLines({"word": words, "tag": tags}, numbers, numbers)


def conll_words(lines: list[str], need_tags: bool) -> WordLines:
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
    return WordLines(columns, [row[0] for row in rows], [row[1] for row in rows])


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
