# WikiHop (Welbl et al.). 50 rows, as reformatted by AutoForm.
name: wikihop
data:
  path: data/wikihop/autoform_test.jsonl
  input: "{context}\n\n{input}"
  answer: answer
  holdout: 0.5
metric: exact
prompt: From the passages, choose the option that completes the relation.
model: {local: HuggingFaceTB/SmolLM2-360M-Instruct}
