"""How a model was made. It is saved in `config.json`, and the card is written from it."""

import msgspec

from dravida.data.examples import Source


class Provenance(msgspec.Struct, omit_defaults=True, kw_only=True):
    recipe: str = ""
    description: str = ""
    base_model: str | None = None
    source: Source | None = None
    training: str = ""  # what it learnt from, where `source` alone does not say it
    training_examples: int | None = None
    other_corpora: list[str] = []  # beside `source`, whose training texts it learnt, but for any also held out
    scripts: list[str] = []  # of the words that a tagger learnt from, where that is known
    refitted: bool = False
    chosen_on_validation: dict[str, object] = {}
    command: str = ""
    notes: list[str] = []

    def changed(self, **fields: object) -> "Provenance":
        return msgspec.structs.replace(self, **fields)
