# `file` is relative to the folder given to `replication build --open-data`.
sparcs_hip:
  study: arthroplasty
  title: the New York hip replacements
  file: sparcs_hip/sparcs_hip_2016.csv.gz
  about: >-
    Elective hip replacements in New York State in 2016 (CCS procedure 153). The outcome is a stay
    over two days. This is a teaching extract that was not compared with the state's own file.
  credit: New York State Department of Health, SPARCS de-identified discharges 2016; Open NY terms.
  download: health.data.ny.gov, data set gnzp-ekau
diabetes130:
  study: lumbar
  title: the US diabetes admissions
  file: diabetes130/diabetic_data.csv.gz
  about: >-
    Stays of patients with diabetes in 130 US hospitals. The outcome is readmission within 30 days.
    These are not spinal patients: they share the paper's kind of records and of outcome.
  credit: Strack et al. 2014; CC BY 4.0.
  download: UCI Machine Learning Repository, data set 296
