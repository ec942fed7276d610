# A team of two, on the rows of the support-intents example. Agent-GWO tunes both agents, and
# OPTiMACS then learns how they should write to each other.
name: team
data:
  path: ../support-intents/tickets.csv
  input: "{text}"
  answer: category
metric: label
program:
  agents:
    reader:
      prompt: Say in one sentence what the customer wants.
    router:
      prompt: Classify the customer's message.
  edges:
    - {from: START, to: reader}
    - {from: reader, to: router}
    - {from: router, to: END}
model:
  local: HuggingFaceTB/SmolLM2-360M-Instruct
  max_tokens: 48
method: [gwo, optimacs]
budget: {calls: 1000}
gate: {rows: 50}
