"""Stage 6: tune an adapter, here or on several GPUs, and pick up where a killed run stopped."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from nameguess.errors import NameguessError, first_line
from nameguess.files import replacing
from nameguess.jobs.settings import Progress, ignore
from nameguess.jobs.storage import Location, exclusive
from nameguess.training.datasets.files import read_dataset
from nameguess.training.lora.examples import Example, table_examples
from nameguess.training.lora.job import Job
from nameguess.training.lora.settings import LoraSettings, TrainingReport

_ADAPTER_FILES = ("adapter_model.safetensors", "adapter_config.json")
"""The last one is what makes a folder an adapter."""


def train_adapter(
    datasets: Sequence[Location], target: Path, checkpoints: Path, settings: LoraSettings, progress: Progress = ignore
) -> TrainingReport:
    """Tune on labelled sets, and write the adapter into the folder `target`."""
    tables = (table for dataset in datasets for table in read_dataset(dataset))
    examples = [example for table in tables for example in table_examples(table, settings.prompts)]
    return train_on(examples, target, checkpoints, settings, progress)


def train_on(
    examples: Sequence[Example], target: Path, checkpoints: Path, settings: LoraSettings, progress: Progress = ignore
) -> TrainingReport:
    if not examples:
        raise NameguessError("there is no example to train on: use a larger corpus, or clean it less strictly")
    job = Job.named_for(examples, settings, checkpoints)
    try:
        target.mkdir(parents=True, exist_ok=True)
        checkpoints.mkdir(parents=True, exist_ok=True)
        with exclusive(job.path):
            if not job.report.exists():
                job.write(examples, settings)
                job.remove_broken_checkpoints()
                _run(job, settings, progress)
            report = TrainingReport.model_validate_json(job.report.read_bytes())
            (target / _ADAPTER_FILES[-1]).unlink(missing_ok=True)
            for name in _ADAPTER_FILES:
                with replacing(target / name) as draft:
                    shutil.copyfile(job.adapter / name, draft)
            job.report.unlink()
            shutil.rmtree(job.path)
    except OSError as error:
        raise NameguessError(f"{error.filename or checkpoints}: cannot write it: {first_line(error)}") from error
    return report


def _run(job: Job, settings: LoraSettings, progress: Progress) -> None:
    from nameguess.models.runtime import torch

    gpus = torch.cuda.device_count()
    processes = settings.processes or gpus
    if 0 < gpus < processes:
        raise NameguessError(f"processes is {processes}, but there are {gpus} GPUs: lower it, or leave it unset")
    if processes > 1:
        _launch(job, processes, progress)
    else:
        from nameguess.training.lora.trainer import run_job

        run_job(job, progress)


def _launch(job: Job, processes: int, progress: Progress) -> None:
    log = job.path / "launch.log"
    environment = {"GLOO_SOCKET_IFNAME": "lo", "NCCL_SOCKET_IFNAME": "lo", "OMP_NUM_THREADS": "1", **os.environ}
    command = [sys.executable, "-m", "nameguess.training.lora", str(job.path), str(processes)]
    with (
        log.open("w") as errors,
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=errors, text=True, env=environment) as run,
    ):
        for line in run.stdout or ():
            if step := re.search(r"step (\d+) (\d+)$", line):
                progress(int(step[1]), int(step[2]))
    if run.returncode:
        raise NameguessError(f"training on {processes} devices failed: see {log}; the same command resumes it")
