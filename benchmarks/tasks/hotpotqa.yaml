# HotpotQA (Yang et al., CC BY-SA 4.0). 100 rows of its training set, scored by F1.
name: hotpotqa
data:
  path: prepared/hotpotqa.jsonl
  input: "{context}\n\n{question}"
  answer: answer
  holdout: 0.5
metric: f1
prompt: Answer the question from the passages, in a few words.
model: {local: HuggingFaceTB/SmolLM2-360M-Instruct}
