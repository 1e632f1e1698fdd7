"""One process for each device. They meet through a file: the port of `accelerate launch` is open on all interfaces."""

import os
from pathlib import Path

import torch
from torch.multiprocessing.spawn import spawn

from nameguess.training.lora.job import Job


def run_on_devices(folder: Path, processes: int) -> None:
    meeting = folder.resolve() / "rendezvous"
    meeting.unlink(missing_ok=True)
    spawn(_run, (processes, folder, meeting), processes)


def _run(rank: int, processes: int, folder: Path, meeting: Path) -> None:
    """accelerate reads its place from the environment, and takes over the process group that it finds."""
    os.environ.update(RANK=str(rank), LOCAL_RANK=str(rank), WORLD_SIZE=str(processes), LOCAL_WORLD_SIZE=str(processes))
    backend = "nccl" if torch.cuda.is_available() else "gloo"
    if backend == "nccl":
        torch.cuda.set_device(rank)
    torch.distributed.init_process_group(backend, meeting.as_uri(), rank=rank, world_size=processes)

    from nameguess.training.lora.trainer import run_job

    # Should the launching process die, this write fails and ends the training with it.
    run_job(Job(folder), lambda done, total: print("step", done, total, flush=True))
