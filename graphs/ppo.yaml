# LLaMA-PPO: a local model's LoRA weights learn which of the valid actions to take.
name: ppo
nodes:
  begin:   {use: start_training, in: {candidate: candidate}, out: [course]}
  rollout: {use: roll_out, in: {course: course}, out: [batch, course]}
  advantage:
    use: estimate_advantages
    in: {course: course, batch: batch}
    out: [advantages, course]
  update:
    use: update_policy
    in: {course: course, batch: batch, advantages: advantages}
    out: [course, status]
  store: {use: store_adapter, in: {candidate: candidate, course: course}, out: [candidate, rival]}
  check: {use: keep_unless_beaten, in: {candidate: candidate, rival: rival}, out: [candidate]}
edges:
  - {from: START, to: begin}
  - {from: begin, to: rollout}
  - {from: rollout, to: advantage}
  - {from: advantage, to: update}
  - from: update
    switch: status
    cases: {again: rollout, done: store}
    limit: {visits: 100000, then: store}
  - {from: store, to: check}
  - {from: check, to: END}
presets:
  # The paper gives no settings. These are TWOSOME's (Tan et al. 2024), whose method it follows.
  paper:
    begin:     {with: {rank: 8, depth: 1, modules: [q_proj, v_proj]}}
    advantage: {with: {trace: 0.95}}
    update:    {with: {states: 100000, crowding: 1}}
