# AQuA (Ling et al.). The whole test set, and the development set to train on.
name: aqua
data:
  train: data/aqua/dev.json
  test: data/aqua/test.json
  input: "{question}\n{options}"
  answer: correct
metric: choice
prompt: Answer the multiple-choice question.
model: {local: HuggingFaceTB/SmolLM2-360M-Instruct}
