# tickets.csv holds 320 messages to an imaginary outdoor shop, in eight intents.
# They are model-written and model-labelled.
name: support-intents
data:
  path: tickets.csv
  input: "{text}"
  answer: category
metric: label
prompt: Classify the customer's message.
model:
  local: HuggingFaceTB/SmolLM2-360M-Instruct
method: gwo
budget: {calls: 260}
