# TRIPOD+AI (Collins et al., BMJ 2024) by section and item number. `ask` is in our own words.
#   see:   the kinds of evidence that bear on it, as a notebook cites them
#   else:  what to say if the run gave none. By default the item is for the authors
#   only:  the statement has it only for "development", or only for "evaluation" of a finished model

evidence:
  methods: Methods
  flow: Flow of patients
  patients: Patients
  cohorts compared: Cohorts compared
  sample size: Sample size
  equation: Equation
  performance: Performance
  curves: Curves
  thresholds: Thresholds
  subgroups: Subgroups
  hospitals: Hospitals
  external: External cohort
  updating: Updating

items:
  Title and abstract:
    "1": {ask: "Say in the title what is predicted, for whom, and whether the model is new"}
    "2": {ask: Write a structured abstract}
  Introduction:
    3a: {ask: "Give the clinical reason for the model, and cite earlier ones"}
    3b: {ask: "Name its patients, its users and its place in care"}
    3c: {ask: Describe known inequalities between groups}
    "4": {ask: State the aims}
  Methods:
    5a: {ask: "Say where the data came from, and why it represents the patients"}
    5b: {ask: Give the period that the data covers}
    6a: {ask: Describe the setting and its centres}
    6b: {ask: Say who was eligible, see: [flow]}
    6c: {ask: Describe the treatments given}
    "7": {ask: Describe how the data was cleaned and checked, see: [flow]}
    8a: {ask: Define the outcome and its timing}
    8b: {ask: Say who judged the outcome}
    8c: {ask: Say whether they were blind to the predictors}
    9a: {ask: Say how candidate predictors were chosen, only: development}
    9b: {ask: Define each predictor and when it is measured}
    9c: {ask: Say who judged the predictors}
    "10": {ask: Justify the sample size, see: [sample size]}
    "11": {ask: Say how missing values were handled, see: [methods]}
    12a: {ask: Say how the data was split, see: [methods], only: development}
    12b: {ask: Say how predictors were transformed, see: [methods], only: development}
    12c: {ask: "Give the model's type, its tuning and its internal validation", see: [methods], only: development}
    12d: {ask: Say how differences between centres were handled, see: [hospitals], else: Not examined}
    12e: {ask: Name the measures and plots of performance, see: [methods]}
    12f: {ask: Describe any recalibration, see: [updating], else: Not done, only: evaluation}
    12g: {ask: Say how predictions were computed for evaluation, see: [methods], only: evaluation}
    "13": {ask: Describe any handling of class imbalance, see: [methods]}
    "14": {ask: Describe how fairness was examined, see: [subgroups], else: Not examined}
    "15": {ask: "Say what the model outputs, and justify any threshold", see: [methods, thresholds], only: development}
    "16": {ask: Set out how the evaluation data differs from the training data, see: [cohorts compared]}
    "17": {ask: Give the ethical approval and the consent or its waiver}
  Open science:
    18a: {ask: Name the funders and their role}
    18b: {ask: Declare competing interests}
    18c: {ask: Point to the protocol}
    18d: {ask: Give the registration}
    18e: {ask: Say whether the data is shared}
    18f: {ask: Say whether the code is shared}
  Patients and the public:
    "19": {ask: Describe how they took part}
  Results:
    20a: {ask: Show the flow of patients, see: [flow]}
    20b: {ask: Describe the patients and their missing values, see: [patients]}
    20c: {ask: Compare the evaluation patients with the training ones, see: [cohorts compared], only: evaluation}
    "21": {ask: Give the patients and events in each analysis, see: [flow, patients]}
    "22": {ask: "Give the full model, and any limit on its use", see: [equation], only: development}
    23a: {ask: "Give performance with intervals, also by subgroup", see: [performance, curves, thresholds, subgroups, external]}
    23b: {ask: Show how performance varies between centres, see: [hospitals], else: Not examined}
    "24": {ask: Give the results of any updating, see: [updating], else: Not done, only: evaluation}
  Discussion:
    "25": {ask: "Interpret the results, fairness included"}
    "26": {ask: Discuss the limitations}
    27a: {ask: Say what to do when an input is poor or missing, see: [methods], only: development}
    27b: {ask: Say what skill the user needs, only: development}
    27c: {ask: Suggest the next research}
