# Only the first phase lacks all three of these. In the second, most physiology is on the wrong row.
where: coalesce(bun, glucose, urine) IS NULL
outcome:
  column: hospdead
subgroups: [sex, race]
predictors:
  - age
  - sex
  - race
  - dzgroup
  - ca
  - num.co
  - scoma
  - meanbp
  - wblc
  - hrt
  - resp
  - temp
  - pafi
  - alb
  - bili
  - crea
  - sod
  - ph
