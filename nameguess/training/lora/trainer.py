"""TRL's trainer on trees of tokens. Every process of a job runs `run_job`."""

import logging
import math
import random
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import torch
from datasets import Dataset
from peft import LoraConfig, get_peft_model
from peft.helpers import disable_input_dtype_casting
from transformers import AutoModelForCausalLM, PrinterCallback, TrainerCallback, set_seed
from trl.trainer.sft_config import SFTConfig
from trl.trainer.sft_trainer import SFTTrainer

from nameguess.errors import NameguessError, first_line
from nameguess.files import replacing
from nameguess.jobs.settings import Progress
from nameguess.models.loading import best_device, best_dtype, load_tokenizer, pretrained
from nameguess.models.plain_attention import use_plain_attention
from nameguess.training.lora.examples import MOST_ANSWERS, Pack, Tokenised, pack, tokenise
from nameguess.training.lora.job import Job
from nameguess.training.lora.settings import LoraSettings, TrainingReport

_log = logging.getLogger(__name__)

CURVE_POINTS = 100
SIZE_STEP = 16
"""Tensor sizes are rounded up to this: matrix kernels are compiled, and kept, for each shape."""
IGNORED = -100
CHOICE = 2.0
"""The weight of choosing the right answer among its rivals, beside that of writing it."""


class TreeTrainer(SFTTrainer):
    loss_is_scaled_for_ga: Any = True

    def compute_loss(
        self, model: Any, inputs: dict[str, Any], return_outputs: bool = False, num_items_in_batch: Any = None
    ) -> torch.Tensor:
        # The count is of the answer tokens of all processes, whose gradients are then averaged.
        loss: torch.Tensor = answer_loss(model, inputs) * self.accelerator.num_processes / num_items_in_batch
        return loss

    def _save_checkpoint(self, *args: Any, **kwargs: Any) -> None:
        with _saving(self.args.output_dir):
            super()._save_checkpoint(*args, **kwargs)

    def create_model_card(self, *args: Any, **kwargs: Any) -> None:
        pass

    def _send_telemetry(self) -> None:
        pass


@contextmanager
def _saving(folder: object) -> Iterator[None]:
    """safetensors, tokenizers and torch each report a full disk in a way of their own."""
    try:
        yield
    except Exception as error:
        raise NameguessError(
            f"{folder}: cannot save there: {first_line(error)}; if the disk is full, make room and run again"
        ) from error


def collate(records: list[dict[str, list[int]]], dtype: torch.dtype = torch.float32) -> dict[str, torch.Tensor]:
    """A forward pass takes one pack, so packs of unlike sizes are not padded to each other."""
    (packed,) = map(Pack.from_record, records)
    tree = packed.tree
    tokens = _rounded(tree.tokens, 0)
    sees = torch.eye(len(tokens), dtype=torch.bool)
    sees[: len(tree), : len(tree)] = torch.from_numpy(tree.visibility())
    targets = _rounded(packed.targets, IGNORED)
    return {
        "input_ids": tokens[None],
        "position_ids": _rounded(tree.positions, 0)[None],
        "attention_mask": sees[None, None].to(dtype).log(),  # added to the scores: 0 or minus infinity
        "logits_to_keep": _rounded(packed.sources, 0),
        "answer_labels": _rounded(packed.answers, 0),
        "labels": targets,  # the trainer counts answer tokens under these two names
        "shift_labels": targets,
    }


def _rounded(values: list[int], filler: int) -> torch.Tensor:
    return torch.tensor(values + [filler] * (-len(values) % SIZE_STEP))


def answer_loss(model: Any, batch: dict[str, torch.Tensor]) -> torch.Tensor:
    """The summed loss of the right answers, as text and as a choice among their rivals.

    Only the answers' positions are projected onto the vocabulary.
    """
    inputs = {key: value for key, value in batch.items() if not key.endswith("labels")}
    logits = model(**inputs, use_cache=False).logits[0]
    losses = torch.nn.functional.cross_entropy(logits.float(), batch["labels"], ignore_index=IGNORED, reduction="none")
    answers = batch["answer_labels"]
    totals = losses.new_full((int(answers.max()) // MOST_ANSWERS + 1, MOST_ANSWERS), math.inf)
    totals = totals.flatten().scatter_reduce(0, answers, losses, "sum", include_self=False).view_as(totals)
    return (totals[:, 0] - CHOICE * (-totals).log_softmax(1)[:, 0]).sum()


class _Watcher(TrainerCallback):
    def __init__(self, job: Job, progress: Progress) -> None:
        self.job, self.progress = job, progress
        self.wait_for_everyone = lambda: None

    def on_step_end(self, args: Any, state: Any, control: Any, **kwargs: Any) -> None:
        if state.global_step >= state.max_steps:
            control.should_save, control.should_log = False, True
        if state.is_world_process_zero:
            self.progress(state.global_step, state.max_steps)

    def on_log(self, args: Any, state: Any, control: Any, **kwargs: Any) -> None:
        if not math.isfinite(kwargs["logs"].get("loss", 0)):
            raise NameguessError(f"training diverged at step {state.global_step}: lower learning_rate")

    def on_save(self, args: Any, state: Any, control: Any, **kwargs: Any) -> None:
        self.wait_for_everyone()
        if state.is_world_process_zero:
            self.job.seal(state.global_step)


def run_job(job: Job, progress: Progress) -> None:
    settings = job.settings()
    tokenizer = load_tokenizer(settings.base)
    model = _adapted_model(settings)
    examples = [tokenise(example, tokenizer) for example in job.examples()]
    fitting = _fitting(examples, getattr(model.config, "max_position_embeddings", math.inf))
    random.Random(settings.seed).shuffle(fitting)
    packs = [packed.to_record() for packed in pack(fitting, settings.pack_tokens)]

    watcher = _Watcher(job, progress)
    trainer = TreeTrainer(
        model,
        _arguments(job, settings, len(packs)),
        data_collator=partial(collate, dtype=best_dtype()),
        train_dataset=Dataset.from_list(packs),
        processing_class=tokenizer,
        callbacks=[watcher],
    )
    trainer.remove_callback(PrinterCallback)
    watcher.wait_for_everyone = trainer.accelerator.wait_for_everyone
    start = job.last_step()
    with disable_input_dtype_casting(model):  # it would widen each layer's input only for autocast to narrow it again
        trainer.train(resume_from_checkpoint=str(job.checkpoint(start)) if start else None)

    if trainer.is_world_process_zero():
        config = model.peft_config["default"]
        config.target_modules = sorted(config.target_modules)  # a set, whose order would change the adapter's digest
        with _saving(job.adapter):
            model.save_pretrained(job.adapter, save_embedding_layers=False)
        report = TrainingReport(
            examples=len(examples),
            too_long=len(examples) - len(fitting),
            tokens=sum(len(record["input_ids"]) for record in packs),
            epochs=round(trainer.state.epoch or 0, 3),
            steps=trainer.state.global_step,
            resumed_from=start,
            losses=[(int(log["step"]), log["loss"]) for log in trainer.state.log_history if "loss" in log],
            device=best_device().type,
            dtype=str(best_dtype()).removeprefix("torch."),
        )
        with replacing(job.report) as draft:
            draft.write_text(report.model_dump_json(), "utf-8")


def _adapted_model(settings: LoraSettings) -> Any:
    base = pretrained(AutoModelForCausalLM, settings.base, dtype=best_dtype(), use_safetensors=True)
    if best_device().type == "cpu" and base.dtype == torch.bfloat16:
        use_plain_attention(base)
    set_seed(settings.seed)
    config = LoraConfig(
        task_type="CAUSAL_LM",
        r=settings.rank,
        lora_alpha=settings.alpha,
        lora_dropout=settings.dropout,
        target_modules="all-linear",
    )
    return get_peft_model(base, config)


def _fitting(examples: list[Tokenised], context: float) -> list[Tokenised]:
    fitting = [example for example in examples if example.depth <= context]
    if not fitting:
        raise NameguessError(f"no example fits the model's context of {context} tokens: choose another base model")
    if left_out := len(examples) - len(fitting):
        _log.warning(
            "%d of %d examples exceed the model's %d tokens and are left out", left_out, len(examples), context
        )
    return fitting


def _arguments(job: Job, settings: LoraSettings, packs: int) -> SFTConfig:
    on_gpu = best_device().type == "cuda"
    arguments = SFTConfig(
        output_dir=str(job.path),
        learning_rate=settings.learning_rate,
        warmup_steps=settings.warmup_share,
        per_device_train_batch_size=1,
        gradient_accumulation_steps=settings.batch_size,
        seed=settings.seed,
        use_cpu=not on_gpu,
        bf16=best_dtype() == torch.bfloat16,
        activation_checkpointing=False,
        dataloader_pin_memory=on_gpu,
        ddp_find_unused_parameters=False,
        dataset_kwargs={"skip_prepare_dataset": True},
        remove_unused_columns=False,
        max_length=None,
        save_steps=settings.save_steps,
        save_total_limit=2,  # the one before stays until the newest is sealed
        logging_nan_inf_filter=False,
        disable_tqdm=True,
        report_to="none",
    )
    arguments._n_gpu = min(arguments.n_gpu, 1)  # a process has one device, however many it can see
    steps = settings.epochs * math.ceil(packs / arguments.world_size / settings.batch_size)
    arguments.max_steps = min(steps, settings.max_steps or steps)
    arguments.logging_steps = math.ceil(arguments.max_steps / CURVE_POINTS)
    return arguments
