# BIG-Bench Hard (Suzgun et al.). One of its tasks, whole.
name: bbh_navigate
data:
  path: data/bbh/navigate.json
  input: "{input}"
  answer: target
  holdout: 0.65
metric: label
prompt: Answer Yes or No.
model: {local: HuggingFaceTB/SmolLM2-360M-Instruct}
