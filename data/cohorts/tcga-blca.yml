title: TCGA bladder cancer
description: >-
  Patients with bladder cancer from The Cancer Genome Atlas. The source kept about 1,550 cancer-related genes, as
  z-scores of unlogged values, and only patients with a scanned slide.
cohort:
  cancer: BLCA
  clinical:
    path: formats/tcga-cdr/TCGA-CDR-SupplementalTableS1.xlsx
    where: {type: BLCA}
    time: OS.time
    time_unit: days
    event: OS
    covariates:
      age: age_at_initial_pathologic_diagnosis
      sex: gender
      stage: ajcc_pathologic_tumor_stage
      grade: histological_grade
  require: [mrna]
  layers:
    mrna: {path: tcga/tcga_blca_all_clean.csv.zip, features: "*_rnaseq"}
    cnv: {path: tcga/tcga_blca_all_clean.csv.zip, features: "*_cnv"}
    mutation: {path: tcga/tcga_blca_all_clean.csv.zip, features: "*_mut"}
