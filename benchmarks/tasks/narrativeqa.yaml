# NarrativeQA (Kočiský et al.). 50 rows on plot summaries, scored by F1.
name: narrativeqa
data:
  path: data/narrativeqa/test-tiny.jsonl
  input: "{passage}\n\n{question}"
  answer: answer
  holdout: 0.5
metric: f1
prompt: Answer the question from the summary, in a few words.
model: {local: HuggingFaceTB/SmolLM2-360M-Instruct}
