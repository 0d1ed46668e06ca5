"""The glue to `transformers.Trainer`, through which every PyTorch model trains."""

import json
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import torch
import transformers
from tqdm import tqdm
from transformers import TrainerControl, TrainerState, TrainingArguments

from dravida.errors import writing
from dravida.models.encoder import quiet_transformers
from dravida.models.networks import Item
from dravida.models.torch_model import explaining_gpu_memory
from dravida.processes import say
from dravida.training.neural.batch_order import LikeLengthSampler, OddsSampler
from dravida.training.neural.devices import kept_gradient_memory, use_one_gpu

_USE_LESS_MEMORY = (
    "Lower `per_device_train_batch_size=` and raise `gradient_accumulation_steps=` to match, or pass "
    "`gradient_checkpointing=True`, `lora=True` or a smaller `max_length=`."
)


class _Progress(transformers.TrainerCallback):
    """One bar for the run and one line for each validation, on standard error."""

    def on_train_begin(
        self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **_: object
    ) -> None:
        hidden = args.disable_tqdm or not state.is_world_process_zero
        self.bar = tqdm(
            None, "Training", state.max_steps, False, initial=state.global_step, mininterval=1, disable=hidden
        )

    def on_step_end(self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **_: object) -> None:
        self.bar.update()

    def on_log(
        self, args: TrainingArguments, state: TrainerState, control: TrainerControl, logs: dict[str, float], **_: object
    ) -> None:
        shown = [name for name in logs if name in ("loss", "eval_loss", f"eval_{args.metric_for_best_model}")]
        if shown:
            self.bar.clear()
            values = ", ".join(f"{name.replace('eval_', 'validation ')} {logs[name]:.4f}" for name in shown)
            say(f"epoch {state.epoch:.3g}: {values}")

    def on_train_end(self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **_: object) -> None:
        self.bar.close()


class _StopAt(transformers.TrainerCallback):
    """End early without changing the schedule, as a refit must to match the run that validation chose."""

    def __init__(self, share: float) -> None:
        self.share = share

    def on_step_end(self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **_: object) -> None:
        if state.global_step >= round(self.share * state.max_steps):
            control.should_training_stop = True


class _Trainer(transformers.Trainer):
    odds: list[float] | None = None
    head_learning_rate: float | None = None

    def create_optimizer(self, *args: object, **options: object) -> torch.optim.Optimizer:
        is_new = self.optimizer is None
        optimizer = super().create_optimizer(*args, **options)
        if is_new and self.head_learning_rate:
            head = {id(weight) for name, weight in self.model.named_parameters() if name.startswith("network.head.")}
            for group in list(optimizer.param_groups):
                moved = [weight for weight in group["params"] if id(weight) in head]
                group["params"] = [weight for weight in group["params"] if id(weight) not in head]
                optimizer.add_param_group(group | {"params": moved, "lr": self.head_learning_rate})
        return optimizer

    def _clip_grad_norm(self, model: torch.nn.Module) -> torch.Tensor:
        """On a CPU the stock one reads the gradients on one core, and rewrites them. The optimiser can scale them."""
        optimizer: Any = getattr(self.optimizer, "optimizer", self.optimizer)
        if not (self.args.use_cpu and optimizer.defaults.get("fused")):
            return super()._clip_grad_norm(model)
        gradients = [weight.grad.ravel() for weight in model.parameters() if weight.grad is not None]
        norm = torch.stack([gradient @ gradient for gradient in gradients]).sum().sqrt()
        optimizer.grad_scale = (norm / self.args.max_grad_norm).clamp(min=1)
        return norm

    def _save_checkpoint(self, *args: Any, **options: Any) -> None:
        with writing("a checkpoint"):
            super()._save_checkpoint(*args, **options)

    def _get_train_sampler(self, train_dataset: list[Item] | None = None) -> torch.utils.data.Sampler[int] | None:
        if self.odds:
            return OddsSampler(self.odds, self.args.seed)
        if self.args.train_sampling_strategy == "group_by_length":
            lengths = [len(item["input_ids"]) for item in train_dataset or self.train_dataset]
            return LikeLengthSampler(lengths, self.args.train_batch_size, self.args.seed)
        return super()._get_train_sampler(train_dataset)

    def _get_eval_sampler(self, eval_dataset: list[Item]) -> None:
        """None keeps the rows in order, which scoring needs. Grouping by length would shuffle them."""


def _last_whole_checkpoint(folder: Path) -> str | None:
    """Trainer writes its state last, so a checkpoint whose state reads is complete."""
    for path in sorted(folder.glob("checkpoint-*"), key=lambda path: -int(path.name.rpartition("-")[2])):
        try:
            json.loads((path / "trainer_state.json").read_bytes())
        except (OSError, ValueError):
            continue
        return str(path)
    return None


def run_trainer(
    objective: torch.nn.Module,
    arguments: TrainingArguments,
    train: list[Item],
    validation: list[Item] | None,
    *,
    patience: int = 0,
    stop_at: float = 1.0,
    odds: list[float] | None = None,
    head_learning_rate: float | None = None,
    **hooks: object,
) -> float:
    """Train, resuming if there is a checkpoint. Gives the share of the schedule at which the kept weights stood."""
    callbacks = [_Progress(), _StopAt(stop_at)]
    if patience and arguments.load_best_model_at_end:
        callbacks.append(transformers.EarlyStoppingCallback(patience))
    use_one_gpu(arguments)
    with explaining_gpu_memory("The model alone does not fit. Free some, or pass fewer `layers=`."):
        trainer = _Trainer(
            objective, arguments, train_dataset=train, eval_dataset=validation, callbacks=callbacks, **hooks
        )
    trainer.odds, trainer.head_learning_rate = odds, head_learning_rate
    for default in (transformers.ProgressCallback, transformers.PrinterCallback):
        trainer.remove_callback(default)
    checkpoint = _last_whole_checkpoint(Path(arguments.output_dir))
    if checkpoint:
        say(f"Resuming from {Path(checkpoint).name}.")
    memory = kept_gradient_memory(objective) if arguments.use_cpu else nullcontext()
    with quiet_transformers(), explaining_gpu_memory(_USE_LESS_MEMORY), memory:
        trainer.train(resume_from_checkpoint=checkpoint)
    objective.zero_grad()
    trainer.optimizer = trainer.lr_scheduler = None  # their state is twice the model's size
    if not arguments.use_cpu:
        trainer.accelerator.free_memory()
    return (trainer.state.best_global_step or trainer.state.global_step) / trainer.state.max_steps
