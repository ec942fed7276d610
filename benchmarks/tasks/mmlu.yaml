# MMLU (Hendrycks et al.). Four subjects only, and not MMLU-CF.
name: mmlu
data:
  path: prepared/mmlu.jsonl
  input: "{question}"
  answer: answer
metric: choice
prompt: Answer the multiple-choice question.
model: {local: HuggingFaceTB/SmolLM2-360M-Instruct}
