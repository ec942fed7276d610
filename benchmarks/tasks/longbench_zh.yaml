# LongBench (Bai et al.). 15 rows of MultiFieldQA-zh: too few to compare methods.
name: longbench_zh
data:
  path: data/longbench/multifieldqa_zh.jsonl
  input: "{context}\n\n{input}"
  answer: answers
  holdout: 0.5
metric: f1
prompt: Answer the question from the text, briefly and in Chinese.
model: {local: HuggingFaceTB/SmolLM2-360M-Instruct}
