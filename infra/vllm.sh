#!/usr/bin/env bash
# Start a vLLM server on loopback for `nameguess expand --engine vllm`.
#
#   infra/vllm.sh BASE_MODEL [MODEL_FOLDER] [vllm serve options...]
#
# vLLM and Prefect cannot share an environment, so the first run installs vLLM into one of its own.
# VLLM_HOME is that environment, VLLM_PACKAGE what goes into it, and PORT the port.
set -euo pipefail

base=${1:?usage: infra/vllm.sh BASE_MODEL [MODEL_FOLDER] [vllm serve options...]}
shift
home=${VLLM_HOME:-${XDG_CACHE_HOME:-$HOME/.cache}/nameguess/vllm}

# The search reads the 50 likeliest tokens, with their probabilities before any sampling.
options=(--host 127.0.0.1 --port "${PORT:-8000}" --enable-prefix-caching --max-logprobs 50 --logprobs-mode raw_logprobs)
# Prompts are short. Cache for a model's whole context would take gigabytes, and only whole blocks of it are reused.
options+=(--max-model-len 4096 --block-size 32)

if [[ $# -gt 0 && $1 != -* ]]; then
    adapter=$1
    shift
    # The name tells a client on another machine which prompt to use.
    name=nameguess
    if [[ -f $adapter/nameguess.json ]]; then
        name+=-$(python3 -c 'import json, sys; print(max(json.load(sys.stdin)["prompts"], default="table"))' <"$adapter/nameguess.json")
    fi
    [[ -d $adapter/adapter ]] && adapter=$adapter/adapter
    [[ -f $adapter/adapter_config.json ]] || { echo "$adapter holds no PEFT adapter" >&2; exit 1; }
    options+=(--enable-lora --max-lora-rank 64 --lora-modules "$name=$(realpath "$adapter")")
fi

if [[ ! -x $home/bin/vllm ]]; then
    python3 -m venv "$home"
    "$home/bin/pip" install "${VLLM_PACKAGE:-vllm>=0.36,<0.37}"
fi

export VLLM_NO_USAGE_STATS=1 DO_NOT_TRACK=1 HF_HUB_DISABLE_TELEMETRY=1
export VLLM_HOST_IP=127.0.0.1 GLOO_SOCKET_IFNAME=${GLOO_SOCKET_IFNAME:-lo}  # its workers' sockets, too
exec "$home/bin/vllm" serve "$base" "${options[@]}" "$@"
