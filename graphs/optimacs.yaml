# OPTiMACS: each message is classified, given a format and sent, and outcomes teach the formats.
name: optimacs
nodes:
  begin: {use: draft_policy, in: {champion: candidate}, out: [study, policy, experience]}
  deal:  {use: deal_rows, in: {study: study, policy: policy}, out: [study, episodes]}
  classify:
    use: classify_messages
    in: &round {study: study, policy: policy, episodes: episodes}
    out: [policy, episodes]
  select: {use: select_formats, in: *round, out: [policy, episodes]}
  format: {use: format_messages, in: {policy: policy, episodes: episodes}, out: [episodes]}
  send:   {use: send_messages, in: *round, out: [episodes, turn]}
  learn:
    use: learn_values
    in: {study: study, policy: policy, episodes: episodes, experience: experience}
    out: [study, policy, experience, learnt, candidate, status]
  keep: {use: keep_if_better, in: {study: study, learnt: learnt}, out: [candidate]}
edges:
  - {from: START, to: begin}
  - {from: begin, to: deal}
  - {from: deal, to: classify}
  - {from: classify, to: select}
  - {from: select, to: format}
  - {from: format, to: send}
  - from: send
    switch: turn
    cases: {message: classify, answered: learn}
    limit: {visits: 5000, then: learn}
  - from: learn
    switch: status
    cases: {again: deal, done: keep}
    limit: {visits: 200, then: keep}
  - {from: keep, to: END}
presets:
  paper:
    begin:
      with:
        formats: [json, xml, kqml, yaml, code, equation, table, list]
        by_receiver: false
        price: 0
    select:
      with:
        per_message: true
        strategies: [score, rare_for_type, scaled_score, mean_score, rare, frequent, random,
          llm_type, llm_query, llm_type_scores, llm_query_scores, llm_type_all_scores,
          llm_query_all_scores, llm_both]
    learn: {with: {estimator: paper}}
    keep: &unchecked {use: keep_unchecked}
  # The paper's ablations. Each takes one part from the default.
  frozen:
    begin: {with: {expansion: 0}}
  no_learning:
    select: {with: {weights: [0, 0.5, 0.5]}}
    learn: {with: {estimator: none}}
    keep: *unchecked
  q_only:
    select: {with: {weights: [1, 0, 0], strategies: [score]}}
