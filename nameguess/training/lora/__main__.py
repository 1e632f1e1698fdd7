"""What `accelerate launch` runs on each device: `python -m nameguess.training.lora JOB_FOLDER`."""

import sys
from pathlib import Path

from nameguess.training.lora.job import Job
from nameguess.training.lora.trainer import run_job

if __name__ == "__main__":
    # Should the launching process die, this write fails and ends the training with it.
    run_job(Job(Path(sys.argv[1])), lambda done, total: print("step", done, total, flush=True))
