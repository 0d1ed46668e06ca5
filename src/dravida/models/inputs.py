"""What a model takes as its texts: a string, or any sequence or column of them."""

from collections.abc import Callable, Iterable, Mapping, Sequence

from dravida.errors import DravidaError
from dravida.text.limits import MAX_CHARACTERS

Texts = str | Iterable[str]
Sentences = str | Iterable[str | Sequence[str]]


def check_is_no_table(texts: object) -> None:
    """Iterating over a table gives its column names or its rows, and neither are its texts."""
    if isinstance(texts, Mapping) or any(hasattr(type(texts), name) for name in ("columns", "column_names")):
        raise DravidaError(
            f"A {type(texts).__name__} is a table, not a list of texts. Pass one of its columns, as in table['text'], "
            "or give the whole table to dravida.label."
        )


def as_list(texts: object) -> list:
    """The items as Python objects: Arrow's own iteration would give its scalars."""
    if isinstance(texts, str):
        return [texts]
    check_is_no_table(texts)
    for method in ("to_pylist", "to_list", "tolist"):
        if hasattr(type(texts), method):
            texts = getattr(texts, method)()
            break
    if not isinstance(texts, Iterable) or isinstance(texts, bytes):
        raise DravidaError(f"Give a text or a list of texts, not {texts!r:.40}.")
    return [texts] if isinstance(texts, str) else list(texts)


def checked_texts(texts: Texts) -> list[str]:
    checked = as_list(texts)
    if set(map(type, checked)) <= {str} and max(map(len, checked), default=0) <= MAX_CHARACTERS:
        return checked
    for index, text in enumerate(checked):
        if not isinstance(text, str):
            raise DravidaError(f"The text at index {index} is {text!r:.40}, not a string.")
        _check_length(index, len(text))
    return checked


def checked_sentences(sentences: Sentences, split: Callable[[str], list[str]]) -> list[list[str]]:
    checked = []
    for index, sentence in enumerate(as_list(sentences)):
        if isinstance(sentence, str):
            _check_length(index, len(sentence))
            checked.append(split(sentence))
            continue
        try:
            words = as_list(sentence)
            length = len("".join(words))
        except (TypeError, DravidaError):
            raise DravidaError(f"The sentence at index {index} is neither a string nor a list of strings.") from None
        _check_length(index, length)
        checked.append(words)
    return checked


def _check_length(index: int, length: int) -> None:
    if length > MAX_CHARACTERS:
        raise DravidaError(f"The text at index {index} has {length:,} characters; the limit is {MAX_CHARACTERS:,}.")
