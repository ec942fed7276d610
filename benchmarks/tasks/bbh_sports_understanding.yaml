# BIG-Bench Hard (Suzgun et al.). One of its tasks, whole.
name: bbh_sports_understanding
data:
  path: data/bbh/sports_understanding.json
  input: "{input}"
  answer: target
  holdout: 0.65
metric: label
prompt: Answer yes or no.
model: {local: HuggingFaceTB/SmolLM2-360M-Instruct}
