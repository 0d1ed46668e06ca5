"""Model cards, written from what the run recorded."""

import json
import re

from huggingface_hub import EvalResult, ModelCard, ModelCardData

from dravida.data.examples import Source
from dravida.formatting import markdown_table, markdown_text, metric_names, score_rows
from dravida.hub.credit import data_sentence, dataset_id
from dravida.models.storable import Storable

_PIPELINE_TAGS = {"classify": "text-classification", "tag": "token-classification", "reform": "token-classification"}
_USAGE = {
    "classify": 'print(model.predict(["indha padam semma"]))',
    "tag": 'print(model.predict([["nenu", "movie", "chusanu"]]))',
    "poem": 'print(model.predict(["யானுமோ ராடுகள மகளே"]))',
    "reform": 'print(model.reform("யானுமோ ராடுகள மகளே"))',
}
_LIMITS = {
    "classify": "It gives every text one of its labels, even a text unlike any that it learnt from.",
    "multi_label": "It gives a text any number of its labels, or none. Its thresholds suit the rows that it was "
    "validated on, and were chosen on them, so those scores run a little high.",
    "tag": "It gives every word one of its tags, and is weakest on the tags that were rare in training.",
    "reform": "It follows one edition's conventions, and knows the vocabulary of one anthology best.",
}


def _eval_results(model: Storable, source: Source) -> list[EvalResult]:
    return [
        EvalResult(
            task_type=_PIPELINE_TAGS[model.task],
            dataset_type=dataset_id(source),
            dataset_name=source.name,
            dataset_split=split,
            metric_type=metric,
            metric_name=name,
            metric_value=round(scores[metric], 4),
            metric_args={"interval_95": [round(end, 4) for end in scores["intervals"][metric]]},
        )
        for split, scores in model.metrics.items()
        for metric, name in metric_names(scores).items()
        if "intervals" in scores and scores.get("dataset", source.name) == source.name
    ]


def _scores(model: Storable) -> list[str]:
    if model.task == "reform":
        rows = [[split, scores["n"], f"{scores['word_f1']:.3f}"] for split, scores in model.metrics.items()]
        return ["## Scores", markdown_table([["split", "poems", "word F1"], *rows])] if rows else []
    detailed = [split for split in ("test", "validation") if "per_class" in model.metrics.get(split, {})]
    if not detailed:
        return []
    classes = [
        [
            label,
            *(f"{scores[name]:.3f}" if scores["support"] else "–" for name in ("precision", "recall", "f1")),
            scores["support"],
        ]
        for label, scores in model.metrics[detailed[0]]["per_class"].items()
    ]
    refitted = " It was then refitted with the validation rows, so their scores are the first fit's."
    return [
        "## Scores",
        markdown_table(score_rows(model.metrics)),
        "Ranges are 95% bootstrap intervals." + (refitted if model.provenance.refitted else ""),
        markdown_table([[f"label ({detailed[0]})", "precision", "recall", "F1", "support"], *classes]),
    ]


def _fenced(language: str, code: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    return f"{fence}{language}\n{code}\n{fence}"


def model_card(model: Storable, name: str | None = None) -> str:
    """`name` is what `dravida.load` knows the model by; with none, the snippet is for running inside its folder."""
    about, source = model.provenance, model.provenance.source
    title = name or about.recipe or model.family
    header = ModelCardData(
        language=list(source.languages) if source and source.languages else None,
        library_name=model.library_name,
        pipeline_tag=_PIPELINE_TAGS[model.task],
        tags=["dravida", model.family, *["multi-label"] * model.multi_label],
        base_model=about.base_model,
        model_name=title,
        eval_results=(source and _eval_results(model, source)) or None,
    )
    sections = [f"# {markdown_text(title)}", markdown_text(about.description)]
    if model.thresholds:
        rows = [[label, f"{threshold:g}"] for label, threshold in model.thresholds.items()]
        sections.append("Multi-label: a text gets every label whose probability reaches that label's threshold.")
        sections.append(markdown_table([["label", "threshold"], *rows]))
    elif model.labels and model.task != "reform":
        sections.append(f"Labels: {markdown_text(', '.join(model.labels))}.")
    is_for_poems = model.task == "classify" and source and source.name == "kuruntokai"
    call = _USAGE["poem" if is_for_poems else model.task]
    usage = f"import dravida\n\nmodel = dravida.load({json.dumps(name or '.')})\n{call}"
    sections += ["## Use", _fenced("python", usage), *_scores(model), markdown_text(source.caveat if source else "")]
    if source:
        base = f", starting from {markdown_text(about.base_model)}" if about.base_model else ""
        size = f"{about.training_examples:,} examples of " if about.training_examples else ""
        learnt = markdown_text(about.training) or f"Trained on {size}{markdown_text(source.name)}{base}."
        sections += ["## Training", f"{learnt} {data_sentence(source)}"]
    if about.command:
        sections.append(_fenced("sh", about.command))
    kind = "multi_label" if model.multi_label else model.task
    limits = [_LIMITS[kind], "Expect lower scores on text from another source.", *about.notes]
    sections += ["## Limits", "\n".join(f"- {markdown_text(limit)}" for limit in limits)]
    return str(ModelCard(f"---\n{header.to_yaml()}\n---\n\n" + "\n\n".join(filter(None, sections)) + "\n"))
