"""Train on several devices: `python -m nameguess.training.lora JOB_FOLDER PROCESSES`."""

import sys
from pathlib import Path

from nameguess.training.lora.devices import run_on_devices

if __name__ == "__main__":
    run_on_devices(Path(sys.argv[1]), int(sys.argv[2]))
