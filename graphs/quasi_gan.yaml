# Quasi-GAN: G1 reasons soundly while G2 misleads, D reviews both, and TGD rewrites their prompts.
name: quasi_gan
nodes:
  begin:
    use: start_measured
    in: {champion: candidate}
    out: [candidate, contest, training, status]
  g1: {use: argue_soundly, in: {candidate: candidate, contest: contest}, out: [sound]}
  g2: {use: argue_falsely, in: {contest: contest}, out: [flawed]}
  d:  {use: discriminate, in: {contest: contest, sound: sound, flawed: flawed}, out: [critique]}
  tgd:
    use: descend
    in: {candidate: candidate, contest: contest, sound: sound, flawed: flawed, critique: critique}
    out: [child, contest, updates]
  keep:
    use: keep_if_no_worse
    in: {child: child, contest: contest, training: training}
    out: [candidate, contest, training, status]
edges:
  - {from: START, to: begin}
  - {from: begin, switch: status, cases: {again: [g1, g2], done: END}}
  - {from: [g1, g2], to: d}
  - {from: d, to: tgd}
  - {from: tgd, to: keep}
  - from: keep
    switch: status
    cases: {again: [g1, g2], done: END}
    limit: {visits: 500, then: END}
presets:
  paper: &paper
    begin: &plain {use: start_plain}
    keep: &always {use: keep_always}
  # The paper's ablations. Each adds one part to the one before.
  g1_d:
    begin: *plain
    keep: *always
    g2: {use: stay_silent}
    tgd: &feedback {with: {gradients: false}}
  with_g2: {begin: *plain, keep: *always, g2: {with: {schedule: false}}, tgd: *feedback}
  with_schedule: {begin: *plain, keep: *always, tgd: *feedback}
  with_gradients: *paper
