# ASDiv (Miao et al., CC BY-NC 4.0). The problems whose answer is one number.
name: asdiv
data:
  path: prepared/asdiv.jsonl
  input: "{question}"
  answer: answer
metric: number
prompt: Solve the problem.
model: {local: HuggingFaceTB/SmolLM2-360M-Instruct}
