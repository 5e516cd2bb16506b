# The file has the age less 55.
derive:
  age_years: age + 55
outcome: {column: los}
predictors: [age_years, sex, ward, year]
labels:
  los: {name: Stay, unit: days}
  age_years: {name: Age, unit: years}
  sex: {levels: {1: Male, 2: Female}}
  ward: {levels: {1: Medical, 2: Surgical, 3: Other}}
  year: {levels: {88: "1988", 90: "1990"}}
