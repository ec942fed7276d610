# Five readers, each with a fifth of the row's longest column, for at most 25 turns.
agents:
  reader1:
    share: 1/5
    prompt: &reader >-
      You hold one part of the sources. Pass on the facts, from your part and from the notes that you
      were sent, that bear on the question. {prompt}
    rules: &may_end "Only if those facts settle the question, end with a line `Final answer: ...`."
  reader2: {share: 2/5, prompt: *reader, rules: *may_end}
  reader3: {share: 3/5, prompt: *reader, rules: *may_end}
  reader4: {share: 4/5, prompt: *reader, rules: *may_end}
  reader5:
    share: 5/5
    prompt: You hold the last part of the sources, and notes on the other parts. {prompt}
    rules: "End with a line `Final answer: ...`, or `Look again: ...` with the fact that is missing."
edges:
  - {from: START, to: reader1}
  - {from: reader1, switch: reader1, cases: {final answer: END, otherwise: reader2}}
  - {from: reader2, switch: reader2, cases: {final answer: END, otherwise: reader3}}
  - {from: reader3, switch: reader3, cases: {final answer: END, otherwise: reader4}}
  - {from: reader4, switch: reader4, cases: {final answer: END, otherwise: reader5}}
  - from: reader5
    switch: reader5
    cases: {look again: reader1, otherwise: END}
    limit: {visits: 5, then: END}
