"""A corpus as Parquet files with typed features and a card."""

import json
from itertools import chain
from pathlib import Path

import datasets
from huggingface_hub import DatasetCardData
from pyarrow import parquet

from dravida.data.corpora import CORPORA
from dravida.data.corpora.corpus import Corpus, Tables
from dravida.formatting import markdown_table, markdown_text
from dravida.hub.credit import data_sentence


def _features(corpus: Corpus, tables: Tables) -> datasets.Features:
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
        language=list(source.languages) or None,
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
    name = f" {source.name}" if source.name in CORPORA else ""
    sections = [
        f"---\n{header.to_yaml()}\n---",
        f"# {markdown_text(source.name)}",
        corpus.description,
        source.caveat and markdown_text(source.caveat),
        markdown_table([["split", "rows"], *sizes]),
        markdown_table([["column", "values"], *columns]),
        f"```python\nimport datasets\n\ncorpus = datasets.load_dataset({json.dumps(location or '.')})\n```",
        f"{data_sentence(source)} Built by `dravida data build{name}`.",
    ]
    return "\n\n".join(filter(None, sections)) + "\n"


def write_dataset(corpus: Corpus, tables: Tables, folder: Path, repo_id: str | None = None) -> None:
    features = _features(corpus, tables)
    (folder / "data").mkdir()
    for split, table in tables.items():
        parquet.write_table(
            datasets.Dataset.from_dict(table, features).data.table, folder / "data" / f"{split}.parquet"
        )
    (folder / "README.md").write_text(dataset_card(corpus, tables, repo_id), encoding="utf-8")
