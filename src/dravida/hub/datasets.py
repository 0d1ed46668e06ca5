"""A registered corpus as Parquet files with typed features and a card."""

from itertools import chain
from pathlib import Path
from typing import Any

import datasets
from huggingface_hub import DatasetCardData

from dravida.data.corpora.corpus import Corpus, Tables
from dravida.errors import DravidaError
from dravida.files import whole_folder
from dravida.formatting import markdown_table, markdown_text
from dravida.hub.cards import data_sentence
from dravida.hub.push import LICENCE_FLAG, upload


def _features(corpus: Corpus, tables: Tables) -> Any:
    features = {}
    for column, cells in tables["train"].items():
        is_list = isinstance(cells[0], list)
        feature = datasets.Value("string")
        if column in corpus.class_columns:
            values = chain.from_iterable(table[column] for table in tables.values())
            feature = datasets.ClassLabel(names=sorted(set(chain(*values) if is_list else values) - {None}))
        features[column] = datasets.List(feature) if is_list else feature
    return datasets.Features(features)


def dataset_card(corpus: Corpus, tables: Tables, location: str | None = None) -> str:
    source = corpus.source
    files = [{"split": split, "path": f"data/{split}.parquet"} for split in tables]
    header = DatasetCardData(
        language=list(source.languages),
        license=corpus.licence_id or "unknown",
        task_categories=["token-classification" if corpus.task == "tag" else "text-classification"],
        pretty_name=source.name,
        tags=["dravida"],
        configs=[{"config_name": "default", "data_files": files}],
    )
    columns = [
        [name, ", ".join(getattr(getattr(feature, "feature", feature), "names", ["text"]))]
        for name, feature in _features(corpus, tables).items()
    ]
    sizes = [[split, f"{len(next(iter(table.values()))):,}"] for split, table in tables.items()]
    sections = [
        f"---\n{header.to_yaml()}\n---",
        f"# {source.name}",
        corpus.description,
        source.caveat and markdown_text(source.caveat),
        markdown_table([["split", "rows"], *sizes]),
        markdown_table([["column", "values"], *columns]),
        f"```python\nimport datasets\n\ncorpus = datasets.load_dataset({location or '.'!r})\n```",
        f"{data_sentence(source)} Built by `dravida data build {source.name}`.",
    ]
    return "\n\n".join(filter(None, sections)) + "\n"


def build_dataset(corpus: Corpus, folder: Path, overwrite: bool = False, repo_id: str | None = None) -> None:
    tables = corpus.tables()
    features = _features(corpus, tables)
    datasets.disable_progress_bars()
    with whole_folder(folder, overwrite) as staged:
        (staged / "data").mkdir()
        for split, table in tables.items():
            datasets.Dataset.from_dict(table, features).to_parquet(staged / "data" / f"{split}.parquet")
        (staged / "README.md").write_text(dataset_card(corpus, tables, repo_id), encoding="utf-8")


def check_licence(corpus: Corpus, public: bool, accept_risk: bool) -> None:
    if public and not (corpus.licence_id or accept_risk):
        raise DravidaError(f"The licence of {corpus.source.name} is: {corpus.source.licence}. {LICENCE_FLAG}")


def push_dataset(corpus: Corpus, folder: Path, repo_id: str, public: bool, accept_risk: bool) -> str:
    check_licence(corpus, public, accept_risk)
    return upload(folder, repo_id, "dataset", not public, None, ["data/*"], bool(corpus.licence_id) or accept_risk)
