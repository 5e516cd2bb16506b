- title: “Preoperative” predictors may follow the operation
  text: >-
    NIS does not say whether a diagnosis was present on admission. That touches {doubtful} of the
    {top} top predictors. Patients with pneumonia stay {groups[pneumonia][Yes][1]} days and the
    others {groups[pneumonia][No][1]}, and a long stay gives more time to catch it. The paper defines
    them as preoperative, and its main text does not say how it dated them in NIS. We lack its supplement.
  bearing: weakens it
  why: Part of the internal score may rest on what nobody knows before surgery.

- title: The external error is higher
  text: >-
    From {paper[rmsle][cv]} to {paper[rmsle][external]} is {external_loss:.0%} more squared log
    error, in a registry whose predictors are recorded before surgery. The paper reports the
    loss and calls it modest, and its mean predictions there stay within {external_gap}% in every tenth.
  bearing: weakens it
  why: >-
    With no baseline there, one cannot tell how much skill is left for a single patient. The loss
    fits the doubt about timing, and also a different mix of patients.

- title: The error has no yardstick
  text: >-
    Linear models were on the leaderboard and missed the top three, but no regression's RMSLE is
    given, nor that of one stay for everyone. At {paper[rmsle][cv]}, with normal errors, about one stay
    in three is off by more than a factor of {factor:.1f}.
  bearing: leaves it standing
  why: >-
    The paper claims good prediction, and no measured gain over regression. Whether there is one is
    our own question, which this chapter asks.

- title: The predictions are means, and RMSLE rewards typical stays
  text: >-
    Those of Table 2 average {mean_predicted:.1f} days, as the cohort does. With log-normal errors, a
    model that minimised RMSLE would average {typical:.1f}. Our guess is that the software fitted the
    mean, and only ranked by RMSLE.
  bearing: leaves it standing
  why: It is no error, since means are right for planning beds. This chapter shows both scales.

- title: The sickest patients seem to stay less long
  text: >-
    Those with five or more comorbidities stay {sickest_stay} days, and those with two to four
    {sick_stay}. Early deaths could do that. Another guess is that the {unknown} who lack five flags were
    counted as having them: the other {others} would then stay {others_stay:.1f} days.
  bearing: leaves it standing
  why: It touches under two admissions in a hundred.

- title: The codes leave out brain metastases
  text: >-
    The list has 199.1, cancer of an unspecified site, and not 198.3, a brain metastasis. Nor has it
    01.51, excision from the meninges. Both may be by design. {metastatic:.0%} of the cohort has
    metastatic cancer.
  bearing: leaves it standing
  why: It narrows whom the model is for.

- title: The ensemble cannot be rebuilt from the main text
  text: >-
    The {paper[algorithms]} algorithms are named only by family, and the software is proprietary. The
    {paper[variables]} variables are listed, in a supplement that we lack.
  bearing: leaves it standing
  why: "It limits checking, here too: our variables and algorithms are a reconstruction."
