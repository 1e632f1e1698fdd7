import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest


@pytest.mark.skipif(not shutil.which("docker-compose"), reason="needs docker-compose, though no engine")
def test_compose_needs_its_passwords_and_publishes_only_prefect_on_loopback():
    def config(**passwords):
        command = ["docker-compose", f"--env-file={os.devnull}", "--profile=gpu", "config", "--format=json"]
        environment = {"PATH": os.environ["PATH"], **passwords}
        return subprocess.run(command, cwd=Path(__file__).parents[2] / "infra", env=environment, capture_output=True)

    assert b"make compose-check" in config().stderr
    services = json.loads(config(PREFECT_PASSWORD="one", POSTGRES_PASSWORD="two").stdout)["services"]
    ports = [(name, port["host_ip"]) for name, service in services.items() for port in service.get("ports", [])]
    assert ports == [("prefect", "127.0.0.1")]
    assert services["prefect"]["environment"]["PREFECT_SERVER_API_AUTH_STRING"] == "admin:one"
    assert services["gpu-worker"]["environment"]["PREFECT_API_AUTH_STRING"] == "admin:one"
