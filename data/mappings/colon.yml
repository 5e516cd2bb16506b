# Times are in days. node4 is left out, since it disagrees with nodes.
derive:
  died: CASE WHEN status = 1 AND time <= 1826 THEN 1 WHEN time >= 1826 THEN 0 END
where: etype = 2
outcome: {column: died}
predictors: [sex, age, obstruct, perfor, adhere, nodes, differ, extent, surg, rx]
labels:
  where: A patient's second row, for recurrence
  died: Death within five years
  sex: Male
  age: {name: Age, unit: years}
  obstruct: Obstruction
  perfor: Perforation
  adhere: Adherence to other organs
  nodes: Positive nodes
  differ: Differentiation, from well (1) to poor (3)
  extent: Local spread, from submucosa (1) to other organs (4)
  surg: Long wait from surgery to registration
  rx: {name: Treatment, levels: {Obs: Observation, Lev: Levamisole, Lev+5FU: Levamisole and fluorouracil}}
