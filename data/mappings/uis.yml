# The time to relapse and the share of the programme completed come later.
outcome: {column: LEN.T}
predictors: [AGE, BECK, NDT, HC, IV, RACE, TREAT, SITE]
labels:
  LEN.T: {name: Time in treatment, unit: days}
  AGE: {name: Age, unit: years}
  BECK: Beck depression score
  NDT: Earlier treatments
  HC: {name: Recent drugs, levels: {1: Heroin and cocaine, 2: Heroin, 3: Cocaine, 4: Neither}}
  IV: {name: Injection, levels: {1: Never, 2: Earlier, 3: Recent}}
  RACE: {name: Race, levels: {0: White, 1: Other}}
  TREAT: {name: Programme, levels: {0: Short, 1: Long}}
  SITE: Site
