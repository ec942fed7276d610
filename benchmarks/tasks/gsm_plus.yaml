# GSM-Plus (Li et al.). Of the first 400 of testmini, those with a numeric answer.
# Variations of one question can stand on both sides of the split.
name: gsm_plus
data:
  path: prepared/gsm_plus.jsonl
  input: "{question}"
  answer: answer
  holdout: 0.5
metric: number
prompt: Solve the problem.
model: {local: HuggingFaceTB/SmolLM2-360M-Instruct}
