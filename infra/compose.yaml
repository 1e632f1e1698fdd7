# The platform on one Docker host. `make compose-check` generates the passwords into infra/.env; then:
#
#   docker compose -f infra/compose.yaml up --build                  # add --profile gpu for the GPU worker and vLLM
#
# Only Prefect is published, on loopback. Dask and vLLM have no password, so they stay on the inner network.
name: nameguess

x-login: &login admin:${PREFECT_PASSWORD:?run make compose-check}

x-image: &image
  build: { context: .., dockerfile: infra/Dockerfile }
  env_file: prefect.env
  restart: unless-stopped

x-working: &working
  <<: *image
  volumes: [runs:/runs, models:/models, "${NAMEGUESS_DATA:-../examples/demo}:/app/data:ro"]

x-client: &client
  PREFECT_API_URL: http://prefect:4200/api
  PREFECT_API_AUTH_STRING: *login
  NAMEGUESS_DASK_SCHEDULER: tcp://dask-scheduler:8786
  OPENAI_API_KEY: ${OPENAI_API_KEY:-} # used only by a profile that names OpenAI's URL

x-gpu: &gpu
  profiles: [gpu]
  deploy:
    resources:
      reservations:
        devices: [{ driver: nvidia, count: all, capabilities: [gpu] }]
  shm_size: 8gb

services:
  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: prefect
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?run make compose-check}
    volumes: [postgres:/var/lib/postgresql/data]
    healthcheck:
      test: pg_isready --host 127.0.0.1 --username prefect
      interval: 5s
      retries: 20

  prefect:
    <<: *image
    command: prefect server start --host 0.0.0.0 --port 4200
    ports: ["127.0.0.1:4200:4200"]
    environment:
      PREFECT_SERVER_API_AUTH_STRING: *login
      PREFECT_SERVER_CORS_ALLOWED_ORIGINS: http://127.0.0.1:4200
      PREFECT_SERVER_DATABASE_CONNECTION_URL: postgresql+asyncpg://prefect:${POSTGRES_PASSWORD}@postgres/prefect
      PREFECT_SERVER_UI_API_URL: /api
      PREFECT_SERVER_UI_STATIC_DIRECTORY: /home/nameguess/ui
    depends_on:
      postgres: { condition: service_healthy }
    healthcheck:
      test: python -c "import urllib.request as r; r.urlopen('http://127.0.0.1:4200/api/health')"
      interval: 5s
      retries: 40

  deploy:
    <<: *image
    restart: "no"
    command: sh -c "prefect work-pool create nameguess --type process --overwrite && prefect --no-prompt deploy --all"
    environment: *client
    depends_on:
      prefect: { condition: service_healthy }

  cpu-worker:
    <<: *working
    command: prefect worker start --pool nameguess --work-queue cpu --limit 2 --install-policy never
    environment: *client
    depends_on: &deployed
      deploy: { condition: service_completed_successfully }

  watcher:
    <<: *working
    command: python -m infra.watcher
    environment: *client
    depends_on: *deployed

  gpu-worker:
    <<: [*gpu, *working]
    build:
      context: ..
      dockerfile: infra/Dockerfile
      args: { TORCH_INDEX: "https://pypi.org/simple" }
    command: prefect worker start --pool nameguess --work-queue gpu --limit 1 --install-policy never
    environment: *client
    depends_on: *deployed

  dask-scheduler:
    <<: *image
    command: dask scheduler --port 8786 --no-dashboard --dashboard-address 127.0.0.1:0

  dask-worker:
    <<: *working
    command: dask worker tcp://dask-scheduler:8786 --nworkers ${DASK_WORKERS:-2} --nthreads 1 --no-dashboard
    depends_on: [dask-scheduler]

  # A profile uses it with evaluation.vllm_url = "http://vllm:8000". It leaves the rest of the card to the GPU worker;
  # a 7B model needs 17 GiB, so raise VLLM_MEMORY_SHARE on a card under 40 GiB.
  vllm:
    <<: *gpu
    image: vllm/vllm-openai:v0.36.0
    restart: unless-stopped
    command: >-
      ${VLLM_MODEL:-Qwen/Qwen2.5-7B} --enable-prefix-caching --max-logprobs 50 --logprobs-mode raw_logprobs
      --max-model-len 4096 --block-size 32 --enable-lora --max-lora-rank 64
      --gpu-memory-utilization ${VLLM_MEMORY_SHARE:-0.45}
    environment:
      DO_NOT_TRACK: "1"
      VLLM_NO_USAGE_STATS: "1"
      VLLM_ALLOW_RUNTIME_LORA_UPDATING: "1"
    volumes: ["runs:/runs:ro", vllm:/root/.cache/huggingface]

volumes:
  models:
  postgres:
  runs:
  vllm:
