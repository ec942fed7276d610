# The built-in household. docs/environments.md explains each key.
rooms: [kitchen, living room, bedroom, bathroom, garage]
distractors: 3

things:
  microwave:
    is: [appliance]
    rooms: [kitchen, living room, garage]
    state: &appliance {door: [closed, open], load: [empty]}
  washing machine: {is: [appliance], rooms: [bathroom, kitchen, garage], state: *appliance}
  salmon: {is: [portable, loadable]}
  milk: {is: [portable, loadable]}
  laundry: {is: [portable, loadable]}
  water: {is: [portable, drink], state: &bottle {cap: [sealed]}}
  coffee: {is: [portable, drink], state: *bottle}
  cup: {is: [vessel], state: &vessel {load: [empty]}}
  mug: {is: [vessel], state: *vessel}
  book: {is: [portable, loadable, distractor]}
  television: {is: [distractor], rooms: [living room, bedroom, kitchen]}
  radio: {is: [distractor]}
  chair: {is: [distractor]}
  mirror: {is: [distractor], rooms: [bathroom, bedroom]}
  plant: {is: [distractor]}
  table: {is: [distractor], rooms: [kitchen, living room]}

actions:
  take:
    text: take the {a}
    for: {a: portable}
    needs: {a.place: room, robot.hand: nothing}
    sets: {a.place: robot, robot.hand: a}
  put_down:
    text: put down the {a}
    for: {a: portable}
    needs: {a.place: robot}
    sets: {a.place: room, robot.hand: nothing}
  open:
    text: open the {b}
    for: {b: appliance}
    needs: {b.place: room, b.door: closed}
    sets: {b.door: open}
  close:
    text: close the {b}
    for: {b: appliance}
    needs: {b.place: room, b.door: open}
    sets: {b.door: closed}
  load:
    text: put the {a} in the {b}
    for: {a: loadable, b: appliance}
    needs: {a.place: robot, b.place: room, b.door: open, b.load: empty}
    sets: {a.place: b, b.load: loaded, robot.hand: nothing}
  unload:
    text: take out the {a}
    for: {a: loadable, b: appliance}
    needs: {a.place: b, b.place: room, b.door: open, robot.hand: nothing}
    sets: {a.place: robot, b.load: empty, robot.hand: a}
  run:
    text: switch on the {b}
    for: {a: loadable, b: appliance}
    needs: {a.place: b, b.place: room, b.door: closed}
    sets: {a.treated_by: b}
    immediately_after: close
  run_empty:
    text: switch on the {b}
    for: {b: appliance}
    needs: {b.place: room, b.door: closed, b.load: empty}
  unseal:
    text: open the {a}
    for: {a: drink}
    needs: {a.place: robot, a.cap: sealed}
    sets: {a.cap: open}
  pour:
    text: pour the {a} into the {b}
    for: {a: drink, b: vessel}
    needs: {a.place: robot, a.cap: open, b.place: room, b.load: empty}
    sets: {b.load: full, b.filled_with: a, a.place: room, robot.hand: nothing}
  empty:
    text: empty the {b}
    for: {b: vessel}
    needs: {b.place: room, b.load: full}
    sets: {b.load: empty, b.filled_with: nothing}
  watch: {text: watch the television, for: {a: television}, needs: {a.place: room}}
  listen: {text: switch on the radio, for: {a: radio}, needs: {a.place: room}}
  sit: {text: sit on the chair, for: {a: chair}, needs: {a.place: room}}
  look: {text: look in the mirror, for: {a: mirror}, needs: {a.place: room}}
  tend: {text: water the plant, for: {a: plant}, needs: {a.place: room}}
  wipe: {text: wipe the table, for: {a: table}, needs: {a.place: room}}

goals:
  heat the salmon: {text: heat the salmon in the microwave, needs: {salmon.treated_by: microwave}}
  heat the milk: {text: heat the milk in the microwave, needs: {milk.treated_by: microwave}}
  do the laundry:
    text: wash the laundry in the washing machine
    needs: {laundry.treated_by: washing machine}
  pour the water: {text: pour the water into the cup, needs: {cup.filled_with: water}}
  pour the coffee: {text: pour the coffee into the mug, needs: {mug.filled_with: coffee}}
