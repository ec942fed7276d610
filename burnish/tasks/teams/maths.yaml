# A planner, a verifier and a coder, for at most 24 turns. The code is text, and is never run.
agents:
  planner:
    prompt: You plan. List the quantities in the problem and the steps that lead to its answer.
    rules: &may_end "Only if no work is left for the others, end with a line `Final answer: ...`."
  verifier:
    prompt: You check a plan against the problem. Correct any wrong number or step, in few words.
    rules: *may_end
  coder:
    prompt: "You write the calculation as a few lines of code, and work out what they give. {prompt}"
    rules: "End with a line `Final answer: ...`, or `Replan: ...` if the plan cannot work."
    in: [planner, verifier]
edges:
  - {from: START, to: planner}
  - {from: planner, switch: planner, cases: {final answer: END, otherwise: verifier}}
  - {from: verifier, switch: verifier, cases: {final answer: END, otherwise: coder}}
  - from: coder
    switch: coder
    cases: {replan: planner, otherwise: END}
    limit: {visits: 8, then: END}
