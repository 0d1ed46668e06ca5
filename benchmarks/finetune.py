"""A full fine-tune of XLM-R base on Kannada beside the stock Trainer, at the same batch size and precision.

Each contender runs in its own process, and one epoch over the same comments is timed.
"""

import argparse
import os
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from common import corpus, process, show

MODEL = "FacebookAI/xlm-roberta-base"
CONTENDERS = {"ours": "dravida", "random": "Trainer, dynamic padding", "group_by_length": "Trainer, grouped by length"}


def timer() -> Any:
    import transformers

    class Timer(transformers.TrainerCallback):
        """Prints the seconds of one epoch, and exits before anything is saved."""

        def on_epoch_begin(self, *_: Any, **__: Any) -> None:
            self.started = time.perf_counter()

        def on_epoch_end(self, *_: Any, **__: Any) -> None:
            print(time.perf_counter() - self.started, flush=True)
            os._exit(0)

    return Timer


def train(contender: str, rows: int, options: dict[str, Any], folder: Path) -> None:
    import transformers

    data = corpus("fire2021-kannada")
    examples = data.train[:rows]
    transformers.trainer.DEFAULT_CALLBACKS.append(timer())
    if contender == "ours":
        from dravida.training.fit_cache import FitCache
        from dravida.training.recipes import load_recipe

        # The rest of the corpus stands as validation, so that the embedding table is as large as in a real run.
        recipe = load_recipe("encoder").changed(training=options).with_option("max_length", 128)
        FitCache(folder).fit(recipe, data.with_splits(train=examples, validation=data.train[rows:]), 42)
        return
    tokenizer = transformers.AutoTokenizer.from_pretrained(MODEL)
    items = [
        dict(tokenizer(row.input, truncation=True, max_length=128), labels=data.labels.index(row.label))
        for row in examples
    ]
    model = transformers.AutoModelForSequenceClassification.from_pretrained(MODEL, num_labels=len(data.labels))
    arguments = transformers.TrainingArguments(str(folder), train_sampling_strategy=contender, **options)
    transformers.Trainer(model, arguments, train_dataset=items, processing_class=tokenizer).train()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=480)
    parser.add_argument("--batch_size", type=int, default=16)
    parser.add_argument("--bf16", action="store_true")
    parser.add_argument("--only", choices=CONTENDERS)
    asked = parser.parse_args()
    if asked.only:
        import torch

        shared = {
            "per_device_train_batch_size": asked.batch_size,
            "bf16": asked.bf16,
            "use_cpu": not torch.cuda.is_available(),
        }
        train(asked.only, asked.rows, shared, Path(tempfile.gettempdir(), "dravida-benchmark"))
    results = {name: process(sys.executable, __file__, *sys.argv[1:], "--only", name) for name in CONTENDERS}
    taken = {name: float(output.split()[-1]) for name, (_, _, output) in results.items()}
    table = [
        [title, f"{asked.rows / taken[name]:.1f}", f"{taken[name] / taken['ours']:.2f}×", f"{results[name][1]:,.0f}"]
        for name, title in CONTENDERS.items()
    ]
    title = f"{asked.rows} comments, batch {asked.batch_size}, {'bf16' if asked.bf16 else 'fp32'}"
    show(title, [["", "comments a second", "our lead", "peak MB"], *table])
