"""Every text that some corpus holds out. The corpora overlap, so the ready models keep clear of them all."""

from functools import cache
from pathlib import Path

from dravida.data.corpora import sentiment
from dravida.data.corpora.comments import comment_fingerprint, labelled_comments, own_rows
from dravida.data.corpora.public_sets import PUBLIC_SETS, public_set
from dravida.data.examples import text_fingerprint


@cache
def _held_out() -> tuple[set[int], set[str]]:
    texts = [row["text"] for row in labelled_comments() + own_rows("written.tsv") if row["split"] != "train"]
    for name in PUBLIC_SETS:
        texts += [row.input for split, rows in public_set(name).items() if split != "train" for row in rows]
    for corpus in sentiment.CORPORA:
        texts += [text for split, table in corpus.tables().items() if split != "train" for text in table["text"]]
    # Comments that are kept for a test outside the project.
    reserved = Path(__file__).with_name("own").joinpath("reserved.txt").read_text(encoding="ascii").split()
    return set(map(text_fingerprint, texts)), set(reserved)


def may_be_learnt(text: str) -> bool:
    fingerprints, reserved = _held_out()
    return text_fingerprint(text) not in fingerprints and comment_fingerprint(text) not in reserved
