# The protocol is a recipe: it prints no result and no table of patients.
conclusion: Logistic regression is enough
premise: Our question. The protocol draws no conclusion, but prescribes only regression.
validation_share: 0.3

gusto:  # A published fit of 30-day death by R's rms, to the GUSTO-I data at hbiostat.org
  coefficients:
    Intercept: -3.4692
    tx = Streptokinase: 0.0742
    tx = Alteplase: -0.1358
    age: 0.0796
    Killip = II: 0.6011
    Killip = III: 1.2092
    Killip = IV: 1.9292
    sysbp up to 120: -0.0391
    pulse: -0.0210
    pulse above 50: 0.0406
    pmi: 0.4714
    miloc = Other: 0.3144
    miloc = Anterior: 0.5441
  fit: {AIC: 16558.31, C: 0.820, Brier: 0.055}

exhibits:  # What each shows, and the section of our chapter that has its counterpart
  Its step of selection: ["The variables that each method keeps, and the LASSO's path", as-published]
  Its step of importance: ["Variables by |z|", the-model]
  Its step of performance: ["AUROC, Brier score, calibration and decision curves", how-well-it-predicts]
  Its step of sample size: ["AUROC by the number of patients", how-many-patients-does-it-take]
