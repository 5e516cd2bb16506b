- title: Table 2 seems to mix two F1 scores
  text: >-
    It prints {printed_f1} for the forest, the SVM, naive Bayes and the regression. Their
    sensitivities and specificities give about {event_f1} by the paper's formula, and {macro_f1} as a
    macro F1. So it seems that only the regression got the harsher score.
  bearing: strengthens it
  why: Machine learning's large lead in F1 all but goes when the four are measured alike.

- title: The difference is not tested
  text: >-
    As the paper says, the regression is an earlier fit to {paper[baseline][patients]:,} patients, and
    so did not meet the others in the folds of the {paper[flow][analysed]:,}. Taken as independent, the
    printed intervals put the forest's lead in AUROC between {lead_low} and {lead_high}.
  bearing: weakens it
  why: The paper rules out a large gain. It does not rule out one as large as the lumbar paper's.

- title: The regression's four counts do not give its sensitivity
  text: >-
    They give its accuracy and specificity, but a sensitivity of {counts.sensitivity:.2f}. The printed
    {paper[table2][logistic][sensitivity]} is their positive predictive value. Our guess is that the
    false positives and false negatives changed places: then the sensitivity fits, and {swapped_rate:.0%}
    have a long stay in place of {counted_rate:.0%}, but the specificity is {swapped.specificity:.2f}.
  bearing: leaves it standing
  why: On either reading the regression did better than is printed. Its AUROC does not rest on these counts.

- title: Saying “no” is more accurate than machine learning
  text: >-
    Predicting a short stay for everyone is right for {short_stays:.0%} of patients. The best of the
    three classifiers is right for {best_accuracy:.0%}. The paper gave up accuracy for sensitivity on
    purpose, and finds none of them fit for clinical use.
  bearing: leaves it standing
  why: It shows only that accuracy cannot rank these models.

- title: Oversampling inflates the risks
  text: >-
    In a regression, equal classes multiply the odds by {odds_factor:.1f}, so a patient at the
    average risk of {long_stays:.0%} is given 50%. A forest's risks shift less regularly. The paper
    offers calls of yes or no, and not risks, and so reports no calibration.
  bearing: leaves it standing
  why: The conclusion is about ranking. But such risks could not be quoted to a patient.

- title: The three leading variables may owe their place to their many levels
  text: >-
    Hospital, age and body mass index take {top_three:.0%} of the forest's importance, and nearly all
    the rest are yes or no. We guess that importance is the fall in impurity, which grows with the cuts
    that a variable offers.
  bearing: leaves it standing
  why: It would put the ranking of the variables in doubt, and not that of the models.

- title: Two slips of the pen
  text: >-
    {paper[table1][variables][anticoagulants][count]} patients on anticoagulants are
    {anticoagulated:.0%}, not {paper[table1][variables][anticoagulants][percent]}%. And the text gives
    the forest and the SVM other scores than Table 2 does, by up to {largest_slip:.2f}, perhaps from
    another run.
  bearing: leaves it standing
  why: Either set of figures tells the same story.
