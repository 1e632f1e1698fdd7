"""Ctrl-C goes to every process of the terminal, Dask's local workers included."""

import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

FLOW = """
import signal, time
from nameguess.jobs.cluster import DaskSettings, dask_client

signal.signal(signal.SIGINT, signal.default_int_handler)
try:
    with dask_client(DaskSettings(scheduler=None, workers=1)) as client:
        print("started", flush=True)
        client.submit(time.sleep, 1).result()
        time.sleep(600)
except KeyboardInterrupt:
    print("interrupted")
"""


@pytest.mark.parametrize("moment", ["starting", "working"])
def test_ctrl_c_ends_a_local_cluster_without_a_traceback(moment):
    with psutil.Popen(
        [sys.executable, "-c", FLOW], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, process_group=0
    ) as flow:
        while len(flow.children()) < 2:  # multiprocessing's tracker, and the worker
            assert flow.poll() is None
            time.sleep(0.01)
        if moment == "working":
            assert flow.stdout.readline() == "started\n"
        os.killpg(flow.pid, signal.SIGINT)
        assert flow.communicate(timeout=120)[0] == "interrupted\n"
