# BIG-Bench Hard (Suzgun et al.). One of its tasks, whole.
name: bbh_logical_deduction_three_objects
data:
  path: data/bbh/logical_deduction_three_objects.json
  input: "{input}"
  answer: target
  holdout: 0.65
metric: choice
prompt: Answer the multiple-choice question.
model: {local: HuggingFaceTB/SmolLM2-360M-Instruct}
