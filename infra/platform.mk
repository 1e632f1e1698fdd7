# The training platform. The Makefile that includes this one provides $(READY) and $(BIN).
PROFILE ?= demo
PORT ?= 4200
COMPOSE ?= $(if $(shell command -v docker-compose),docker-compose,docker compose)

.PHONY: pipeline up down compose-check

pipeline: $(READY) ## Run every stage of a profile, by default the demo
	$(BIN)/python -m flows pipeline --profile $(PROFILE)

up: $(READY) ## Start a Prefect server and worker on loopback, and deploy prefect.yaml
	@$(BIN)/python -m infra up --port $(PORT)

down: $(READY) ## Stop them
	@$(BIN)/python -m infra down

compose-check: infra/.env ## Generate Compose's passwords, and validate its file
	$(COMPOSE) -f infra/compose.yaml --profile gpu config --quiet

infra/.env:
	umask 077 && python3 -c 'from secrets import token_hex as t; print(f"PREFECT_PASSWORD={t(24)}\nPOSTGRES_PASSWORD={t(24)}")' > $@
