# BIG-bench's logic grid puzzles, in AutoForm's sample of 200.
name: logic_grid
data:
  path: data/logic_grid/logic_grid_puzzle_200.jsonl
  input: "{inputs}"
  answer: targets
  holdout: 0.5
metric: number
prompt: Solve the puzzle, and give the number of the house.
model: {local: HuggingFaceTB/SmolLM2-360M-Instruct}
