# `make up` deploys this file. An active schedule is free and uses only the examples.
# To switch another one on, set `active: true` here: each `make up` brings the UI back in line with this file.
name: nameguess
pull: null

definitions:
  cpu: &cpu { name: nameguess, work_queue_name: cpu }
  gpu: &gpu { name: nameguess, work_queue_name: gpu }

deployments:
  - name: demo
    description: Every stage on the small example data.
    entrypoint: flows/training.py:pipeline
    work_pool: *cpu
    parameters: { profile: demo }
    schedules:
      - { slug: weekly, cron: "0 2 * * 0", active: true }

  - name: cpu
    description: Retrain the default engine on the folder `data`.
    entrypoint: flows/training.py:pipeline
    work_pool: *cpu
    parameters: { profile: cpu, settings: [data=data] }
    schedules:
      - { slug: weekly, cron: "0 3 * * 6", active: false }

  - name: paper-cpu
    description: Downloads 16 GB and pays for GPT-4o requests, then starts pipeline/paper-gpu.
    entrypoint: flows/training.py:prepare
    work_pool: *cpu
    parameters: { profile: paper, then: pipeline/paper-gpu }
    schedules:
      - { slug: monthly, cron: "0 3 1 * *", active: false }

  - name: paper-gpu
    description: Tunes and scores a 7B model, and pays for the GPT-4o baseline.
    entrypoint: flows/training.py:pipeline
    work_pool: *gpu
    parameters: { profile: paper }

  - name: nightly
    description: Score the current model.
    entrypoint: flows/training.py:evaluate
    work_pool: *cpu
    parameters: { profile: demo }
    schedules:
      - { slug: nightly, cron: "0 5 * * *", active: true }

  - name: daily
    description: Label the new and changed columns of the configured sources.
    entrypoint: flows/catalog.py:catalog
    work_pool: *cpu
    parameters: { profile: catalog }
    schedules:
      - { slug: daily, cron: "0 6 * * *", active: true }

  - name: examples
    description: Train, measure and build a dictionary of Chinese abbreviations on the small examples.
    entrypoint: flows/dictionary.py:dictionary
    work_pool: *cpu
    parameters: { profile: dictionary-demo }
    schedules:
      - { slug: weekly, cron: "0 4 * * 0", active: false }
