# Baseline: the task's prompt with a step-by-step cue.
name: cot
nodes:
  start: {use: task_prompt, out: [candidate]}
  cue:   {use: step_by_step, in: {candidate: candidate}, out: [candidate]}
edges:
  - {from: START, to: start}
  - {from: start, to: cue}
  - {from: cue, to: END}
