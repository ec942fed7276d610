# MultiArith (Roy and Roth), whole.
name: multiarith
data:
  path: data/multiarith/MultiArith.json
  input: "{sQuestion}"
  answer: lSolutions
metric: number
prompt: Solve the problem.
model: {local: HuggingFaceTB/SmolLM2-360M-Instruct}
