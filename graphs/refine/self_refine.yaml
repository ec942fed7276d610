# Baseline: the model finds fault with its own answer, and revises it.
name: refine/self_refine
in: [candidate, question]
out: [reply]
nodes:
  answer:
    use: first_answer
    in: {candidate: candidate, question: question}
    out: [reply, revisions]
  check:
    use: find_fault
    in: {question: question, reply: reply, revisions: revisions}
    out: [fault, status]
  revise:
    use: revise
    in: {candidate: candidate, question: question, reply: reply, fault: fault, revisions: revisions}
    out: [reply, revisions]
edges:
  - {from: START, to: answer}
  - {from: answer, to: check}
  - {from: check, switch: status, cases: {again: revise, done: END}, limit: {visits: 100, then: END}}
  - {from: revise, to: check}
