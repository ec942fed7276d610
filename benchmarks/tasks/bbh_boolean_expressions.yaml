# BIG-Bench Hard (Suzgun et al.). One of its tasks, whole.
name: bbh_boolean_expressions
data:
  path: data/bbh/boolean_expressions.json
  input: "{input}"
  answer: target
  holdout: 0.65
metric: label
prompt: Say whether the expression is True or False.
model: {local: HuggingFaceTB/SmolLM2-360M-Instruct}
