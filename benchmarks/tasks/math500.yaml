# MATH (Hendrycks et al.), in the 500 problems chosen by Lightman et al.
name: math500
data:
  path: data/math500/test.jsonl
  input: "{problem}"
  answer: answer
  holdout: 0.5
metric: math
prompt: Solve the problem.
model: {local: HuggingFaceTB/SmolLM2-360M-Instruct}
