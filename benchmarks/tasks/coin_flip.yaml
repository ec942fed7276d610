# Coin Flip (Kojima et al.), whole.
name: coin_flip
data:
  path: data/coin_flip/coin_flip.json
  input: "{question}"
  answer: answer
  holdout: 0.4
metric: label
prompt: Answer yes or no.
model: {local: HuggingFaceTB/SmolLM2-360M-Instruct}
