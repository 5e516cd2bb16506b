# The therapy after surgery is not known before it.
derive:
  died: CASE WHEN survived_yes1_no0 = 'Dead' AND OS_months <= 12 THEN 1 WHEN OS_months >= 12 THEN 0 END
outcome: {column: died}
predictors:
  [age_years, KPS_less70.0_more70.1, surgery_biopsy0_resection1, SVZ_status_nocontact0_contact1]
labels:
  died: Death within a year
  age_years: {name: Age, unit: years}
  KPS_less70.0_more70.1: {name: Karnofsky score, levels: {"<70": Under 70, ">70": Over 70}}
  surgery_biopsy0_resection1: Operation
  SVZ_status_nocontact0_contact1: Contact with the subventricular zone
