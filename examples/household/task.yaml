# Train a small model to run errands in a house that it has to search. Needs the `ppo` extra.
name: household
env:
  use: household
  with:
    goals: [heat the salmon, pour the water]
  holdout: 0.3
prompt: You are a household robot. Give your next action.
model:
  local: HuggingFaceTB/SmolLM2-135M-Instruct
method:
  use: ppo
  with: {begin: {updates: 24}}
budget: {calls: 5000}
seed: 0
