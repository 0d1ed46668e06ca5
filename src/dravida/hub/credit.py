"""How cards name and credit the data."""

import re

from dravida.data.examples import Source
from dravida.formatting import markdown_text


def dataset_id(source: Source) -> str:
    """The Hub takes only an id as a result's `dataset.type`: a corpus's own, or one made from the name."""
    pieces = (re.sub(r"[^\w.-]+", "-", piece, flags=re.ASCII).strip("-.") for piece in source.name.split("/", 1))
    return "/".join(filter(None, pieces)) or "local"


def data_sentence(source: Source) -> str:
    credit = f" Credit: {markdown_text(source.credit)}." if source.credit else ""
    return f"{credit} Licence: {markdown_text(source.licence)}.".strip()
