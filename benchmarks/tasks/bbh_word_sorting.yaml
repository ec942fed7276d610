# BIG-Bench Hard (Suzgun et al.). One of its tasks, whole.
name: bbh_word_sorting
data:
  path: data/bbh/word_sorting.json
  input: "{input}"
  answer: target
  holdout: 0.65
metric: exact
prompt: Give the sorted words on one line, with spaces between them.
model: {local: HuggingFaceTB/SmolLM2-360M-Instruct}
