title: SCAN-B breast cancer
description: A sample of the population-based Swedish SCAN-B study of breast cancer.
cohort:
  clinical:
    path: scan-b/samplesBC.rda
    id: title
    time: overall_survival_days
    event: overall_survival_event
    covariates: {age: age_at_diagnosis, er: er_status, pr: pgr_status}
    recode:
      er: {0: negative, 1: positive}
      pr: {0: negative, 1: positive}
    annotations: {pam50: pam50_subtype, grade: nhg}
  layers:
    mrna: {path: scan-b/exprBC.rda}
