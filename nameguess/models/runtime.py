"""PyTorch and transformers, which are the `local` extra. Import them from here, and load models under `LOADING`.

transformers replaces its own module while it is imported, and patches PyTorch while it loads a model, so two threads
that do either at once break it for good. Python lets only one thread import this module.
"""

import os
import threading

from nameguess.errors import needs_extra

os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
# OpenMP's threads wait for each other by spinning, which beside a busy core takes the time of the one they wait for.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")

with needs_extra("local"):
    import torch
    import transformers
    from transformers import AttentionInterface, AutoModelForCausalLM, AutoTokenizer

# cuDNN plans its attention anew for every shape, and a tree of tokens has another at each step.
torch.backends.cuda.enable_cudnn_sdp(False)

LOADING = threading.RLock()

__all__ = ["LOADING", "AttentionInterface", "AutoModelForCausalLM", "AutoTokenizer", "torch", "transformers"]
