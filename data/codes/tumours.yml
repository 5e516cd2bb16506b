# ICD-9 diagnoses for `extract nis` and `extract nsqip`. The codes are the craniotomy paper's;
# the three groups are ours. 225.3 and 225.4 are spinal, and 199.1 is cancer of no stated site.
tumours:
  Malignant: 191.0 191.1 191.2 191.3 191.4 191.5 191.6 191.7 191.8 191.9
  Benign: 225.0 225.1 225.2 225.3 225.4 225.8 225.9
  Unspecified site: 199.1
