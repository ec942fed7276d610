# CLUTRR (Sinha et al., CC BY-NC 4.0). 200 training rows; tests of two to four steps.
name: clutrr
data:
  train: "data/clutrr/1.2,1.3_train.csv"
  test: prepared/clutrr.jsonl
  input: "{story}\n{query}"
  answer: target
metric: label
prompt: A story is followed by two names. Say in one word what the second person is to the first.
model: {local: HuggingFaceTB/SmolLM2-360M-Instruct}
