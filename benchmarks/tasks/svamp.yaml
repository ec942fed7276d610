# SVAMP (Patel et al.), whole.
name: svamp
data:
  path: data/svamp/SVAMP.json
  input: "{Body} {Question}"
  answer: Answer
metric: number
prompt: Solve the problem.
model: {local: HuggingFaceTB/SmolLM2-360M-Instruct}
