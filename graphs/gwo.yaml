# Agent-GWO: a pack of candidates is ranked, and the rest follow the best three.
name: gwo
nodes:
  gather:   {use: start_strong, in: {champion: candidate}, out: [pack, heats, hunt]}
  generate: {use: answer_rows, for_each: {heat: heats}, out: [answers]}
  evaluate: {use: score_answers, in: {answers: answers}, out: [scores]}
  rank:
    use: race_pack
    in: {pack: pack, scores: scores, hunt: hunt}
    out: [pack, heats, hunt, candidate, status]
  update:
    use: breed_followers
    in: {pack: pack, hunt: hunt}
    out: [pack, heats, hunt, proposals]
edges:
  - {from: START, to: gather}
  - {from: gather, to: generate}
  - {from: generate, to: evaluate}
  - {from: evaluate, to: rank}
  - from: rank
    switch: status
    cases: {race: generate, update: update, done: END}
    limit: {visits: 2000, then: END}
  - {from: update, to: generate}
presets:
  paper:
    gather:   {use: draw_pack}
    evaluate: {use: judge_answers}
    rank:     {use: pick_leaders}
    update:   {use: follow_leaders}
