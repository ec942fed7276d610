# Optimisation by prompting (Yang et al., 2023): the teacher sees instructions with their scores,
# and writes one that should score higher.
name: opro
nodes:
  labels:  {use: name_labels, in: {candidate: candidate}, out: [first]}
  begin:   {use: begin, in: {first: first}, out: [batch, board]}
  score:   {use: score, for_each: {one: batch}, out: [scored]}
  rank:    {use: rank, in: {board: board, scored: scored}, out: [board, candidate]}
  suggest: {use: suggest, in: {board: board}, with: {count: 2}, out: [batch]}
edges:
  - {from: START, to: labels}
  - {from: labels, to: begin}
  - {from: begin, to: score}
  - {from: score, to: rank}
  - {from: rank, to: suggest, limit: {visits: 4, then: END}}
  - {from: suggest, to: score}
