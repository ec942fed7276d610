# The flow that `burnish up` deploys, for Prefect's own `prefect deploy --all`.
# docs/operations.md says how to use it. Paths start from the folder that holds this file.
name: burnish

deployments:
  - name: support-intents
    description: Optimise the task from its champion, and promote what passes the gate.
    entrypoint: burnish.flows.service.optimise.optimise
    parameters:
      task: examples/support-intents/task.yaml
      home: .burnish
    schedules:
      - cron: "0 2 * * *"
        timezone: UTC
    work_pool:
      name: burnish
      work_queue_name: cpu
      job_variables:
        env:
          DO_NOT_TRACK: "1"
