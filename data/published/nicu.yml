title: A high-fidelity model to predict length-of-stay in the neonatal intensive care unit (NICU)
conclusion: Dynamic survival forests beat an accelerated failure time regression
tested_as: Machine learning beats the best hazard regression

table1:  # Section 6: the paper's table of patients is in its supplement
  rows: &stays 4624
  variables:
    gestation_days: {mean: 254}
    female: {percent: 45}
    caesarean: {percent: 38}
    length of stay: {mean: 23.4, sd: 34.7}

patients: &patients 4612  # Section 5.1
shares: {home: 89.1, female: 45, caesarean: 38, preterm: 53, repeat_stays: &repeats 0.26}  # Sections 1, 5.1, 6
design:  # Sections 1, 3, 5.1 and 6.4
  {beds: 71, months: ["2008-08", "2015-10"], test_share: 0.2, leaf: 3, census_shown: 70}

stay:  # Section 6
  mean: &mean 23.4
  median: 9
  sd: 34.7
  total: &days 108003
  longest: 454
  percentile_95: 94
  per_day_of_gestation: -0.826
  caesarean_excess: 4.88
  percent_gone_by_day: {11: ">55", 20: 67, 68: ">90", 98: 95.5}  # 67 is its "~2/3"; 98 is in Section 7

r2:  # Section 6.1
  lowest_up_to_day: {11: ">0.80", 68: ">0.55"}
  exception: {day: 57, by_admission: 0.52, random: 0.57}
  beats_aft_until_day: 68  # The day is named in Section 7
  beats_lstm_until_day: 20

c_statistics:  # Sections 1.1, 6.2 and 7
  day_0:
    daily_forests: {14: 0.95, 30: 0.97}
    static_aft: {14: 0.89, 30: 0.89}
  lowest: {up_to_day: 68, bound: ">0.88"}  # Its "first 93%", read as the last day of its Figure 5
  late: {day: 98, horizon: 30, bound: ">0.86"}

importance:  # Section 5.3: the 3-day respiratory history is in the top ten
  days: [7, 14]
  rank: "<11"

arithmetic:  # The figures above, in the format of `replication audit`
  formulas:
    Mean stay, from the total days:
      {source: Section 6, printed: *mean, equals: days / stays, where: {days: *days, stays: *stays}}
    Repeat stays, %:
      source: Section 5.1
      printed: *repeats
      equals: 100 * (stays - patients) / stays
      where: {stays: *stays, patients: *patients}

exhibits:  # What each shows, and the section of our chapter that has its counterpart
  Figure 1: ["One survival tree", as-published]
  Equations 1 and 4: ["The transition and survival matrices", as-published]
  Table 1: ["Levels of respiratory support, on the axis of the next figure", the-patients]
  Figure 2: ["One baby's respiratory support", the-patients]
  Table 2: ["The variables and their summaries", the-patients]
  Table 3: ["An earlier index's respiratory items: quoted background that our text lacks", null]
  Figure 3: ["Lengths of stay", the-patients]
  Figure 4: ["R² by day", the-days-left]
  Figure 5: ["C-statistics by day", who-goes-home-soon]
  Figure 6: ["The census of one day's patients", today-s-patients]
  Supplement, table 4: ["The cohort", the-patients]
  Supplement, figures 13 and 14: ["MAE and RMSE by day", the-days-left]
  Supplement, figure 15: ["Day 0 against the static regression, as a table", who-goes-home-soon]
  Supplement, figure 16: ["Early warning against false alarms", who-goes-home-soon]
  Supplement, figures 17 to 19: ["Importance on days 0, 7 and 14", what-the-forests-lean-on]
  Supplement, figures 11 and 12 and table 10: ["Examples of building variables, which we have not seen", null]
