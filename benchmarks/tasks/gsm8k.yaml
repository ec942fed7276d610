# GSM8K (Cobbe et al.). The whole test set, and the first 1,000 training rows.
name: gsm8k
data:
  train: data/gsm8k/train.jsonl
  test: data/gsm8k/test.jsonl
  input: "{question}"
  answer: answer
metric: number
prompt: Solve the problem.
model: {local: HuggingFaceTB/SmolLM2-360M-Instruct}
