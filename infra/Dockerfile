# One image for the Prefect server, its workers and Dask, so that their versions agree. Build it from the project's root.
FROM python:3.11-slim

# The GPU worker is built with https://pypi.org/simple, whose torch brings CUDA.
ARG TORCH_INDEX=https://download.pytorch.org/whl/cpu
RUN pip install --no-cache-dir --index-url "$TORCH_INDEX" torch

WORKDIR /app
COPY pyproject.toml README.md ./
COPY nameguess nameguess
RUN pip install --no-cache-dir ".[pipeline,postgres,mysql]"
COPY prefect.yaml ./
COPY examples examples
COPY flows flows
COPY tasks tasks
COPY infra/*.py infra/prefect.env infra/

RUN useradd --create-home nameguess && install -d -o nameguess /runs /models
USER nameguess
ENV NAMEGUESS_RUNS=/runs HF_HOME=/models
CMD ["python", "-m", "flows", "--help"]
