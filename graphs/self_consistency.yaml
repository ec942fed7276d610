# Baseline: chain of thought, sampled five times, and the most frequent answer.
name: self_consistency
nodes:
  reason: {use: cot, in: {candidate: candidate}, out: [candidate]}
  vote:   {use: majority_vote, in: {candidate: candidate}, out: [candidate]}
edges:
  - {from: START, to: reason}
  - {from: reason, to: vote}
  - {from: vote, to: END}
