title: TCGA adrenocortical carcinoma
description: >-
  Patients with adrenocortical carcinoma from The Cancer Genome Atlas. All genes were measured, but the patients are
  few.
cohort:
  cancer: ACC
  clinical:
    path: formats/tcga-cdr/TCGA-CDR-SupplementalTableS1.xlsx
    where: {type: ACC}
    time: OS.time
    time_unit: days
    event: OS
    covariates:
      age: age_at_initial_pathologic_diagnosis
      sex: gender
      stage: ajcc_pathologic_tumor_stage
  require: [mrna]
  layers:
    mrna: {path: tcga/ACC.rnaseq.20160128.rda}
