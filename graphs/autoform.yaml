# Baseline: for each message the model chooses a format, and nothing is learnt.
name: autoform
nodes:
  choose: {use: let_the_model_choose, in: {candidate: candidate}, out: [candidate]}
edges:
  - {from: START, to: choose}
  - {from: choose, to: END}
