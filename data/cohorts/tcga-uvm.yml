title: TCGA uveal melanoma
description: >-
  Patients with uveal melanoma from The Cancer Genome Atlas. All genes were measured, but the patients are few.
cohort:
  cancer: UVM
  clinical:
    path: formats/tcga-cdr/TCGA-CDR-SupplementalTableS1.xlsx
    where: {type: UVM}
    time: OS.time
    time_unit: days
    event: OS
    covariates:
      age: age_at_initial_pathologic_diagnosis
      sex: gender
      stage: ajcc_pathologic_tumor_stage
  require: [mrna]
  layers:
    mrna: {path: tcga/UVM.rnaseq.20160128.rda}
