# BIG-Bench Hard (Suzgun et al.). One of its tasks, whole.
name: bbh_multistep_arithmetic_two
data:
  path: data/bbh/multistep_arithmetic_two.json
  input: "{input}"
  answer: target
  holdout: 0.65
metric: number
prompt: Work out the expression.
model: {local: HuggingFaceTB/SmolLM2-360M-Instruct}
