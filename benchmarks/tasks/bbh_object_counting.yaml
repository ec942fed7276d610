# BIG-Bench Hard (Suzgun et al.). One of its tasks, whole.
name: bbh_object_counting
data:
  path: data/bbh/object_counting.json
  input: "{input}"
  answer: target
  holdout: 0.65
metric: number
prompt: Count what is asked.
model: {local: HuggingFaceTB/SmolLM2-360M-Instruct}
