# Baseline: every message in one format, the best of those that are listed.
name: fixed_format
nodes:
  fix: {use: best_fixed_format, in: {candidate: candidate}, out: [candidate]}
edges:
  - {from: START, to: fix}
  - {from: fix, to: END}
