# BIG-Bench Hard (Suzgun et al.). One of its tasks, whole.
name: bbh_date_understanding
data:
  path: data/bbh/date_understanding.json
  input: "{input}"
  answer: target
  holdout: 0.65
metric: choice
prompt: Answer the multiple-choice question.
model: {local: HuggingFaceTB/SmolLM2-360M-Instruct}
