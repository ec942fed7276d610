# A method of your own, and then Agent-GWO, on the rows of the support-intents example.
name: own-method
data:
  path: ../support-intents/tickets.csv
  input: "{text}"
  answer: category
metric: label
prompt: Classify the customer's message.
model:
  local: HuggingFaceTB/SmolLM2-360M-Instruct
method:
  - {use: opro.yaml, with: {score: {rows: 12}}}
  - gwo
budget: {calls: 400}
