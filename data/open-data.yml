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
sir3:
  study: nicu
  title: the SIR-3 intensive care stays
  file: sir3/sir.adm.txt.gz
  about: >-
    Intensive care stays, with ventilation day by day from sir.cont.txt.gz. Some end in
    death, and some had not ended. There are no dates, so there is no census.
  credit: Beyersmann et al. 2006; MIT licence.
  download: the R package mvna, data sets sir.adm and sir.cont
eicu_demo:
  study: nicu
  title: the eICU demo stays
  file: eicu_demo/patient.csv.gz
  about: >-
    Short adult intensive care stays in US hospitals, with treatments, infusions and blood
    pressures rolled up into days. "Home" here means leaving the unit alive. There are no dates.
  credit: Pollard et al. 2018; Open Database Licence.
  download: PhysioNet, eicu-crd-demo 2.0
vitaldb:
  study: craniotomy
  title: the Seoul operations
  file: vitaldb/clinical_data.csv.gz
  about: >-
    General, thoracic, urological and gynaecological operations at one hospital in Seoul. The
    outcome is the days from the end of surgery to discharge.
  credit: Lee et al. 2022; CC BY 4.0.
  download: PhysioNet, doi:10.13026/czw8-9p62
gusto:
  study: tripod
  title: the GUSTO-I trial
  file: gusto/gusto.csv.gz
  about: >-
    Patients with a heart attack, with no missing values. The outcome is death within 30 days, and
    the trial's regions stand for hospitals.
  credit: Lee et al. 1995; courtesy of the Vanderbilt University Department of Biostatistics.
  download: hbiostat.org/data
support2:
  study: tripod
  title: the SUPPORT study
  file: support2/support2.csv.gz
  about: >-
    Seriously ill adults in the study's first phase, with real missing values. The outcome is death
    in hospital.
  credit: Knaus et al. 1995; courtesy of the Vanderbilt University Department of Biostatistics.
  download: hbiostat.org/data
