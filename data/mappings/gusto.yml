outcome:
  column: day30
site: regl
subgroups: [sex, miloc]
predictors:
  - age
  - sex
  - height
  - weight
  - pulse
  - sysbp
  - Killip
  - miloc
  - ste
  - pmi
  - dia
  - smk
  - tx
