# Quasi-GAN on one question, until D accepts G1's chain or the rounds are over.
name: refine/quasi_gan
in: [candidate, question]
out: [reply]
nodes:
  begin: {use: pose, in: {question: question}, out: [contest]}
  g1: {use: argue_soundly, in: {candidate: candidate, contest: contest}, out: [reply]}
  g2: {use: argue_falsely, in: {contest: contest}, out: [flawed]}
  d:  {use: discriminate, in: {contest: contest, sound: reply, flawed: flawed}, out: [critique]}
  weigh: {use: accept_or_revise, in: {critique: critique}, out: [ruling]}
  tgd:
    use: descend
    in: {candidate: candidate, contest: contest, sound: reply, flawed: flawed, critique: critique}
    out: [child, contest, updates]
  retry:
    use: try_again
    in: {child: child, contest: contest, sound: reply}
    out: [candidate, contest, reply, status]
edges:
  - {from: START, to: begin}
  - {from: begin, to: [g1, g2]}
  - {from: [g1, g2], to: d}
  - {from: d, to: weigh}
  - {from: weigh, switch: ruling, cases: {revise: tgd, accept: END}}
  - {from: tgd, to: retry}
  - from: retry
    switch: status
    cases: {again: [g1, g2], done: END}
    limit: {visits: 100, then: END}
