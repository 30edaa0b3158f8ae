title: TCGA papillary kidney cancer
description: >-
  Patients with papillary kidney cancer from The Cancer Genome Atlas. The source kept about 1,550 cancer-related
  genes, as z-scores of unlogged values, and only patients with a scanned slide.
cohort:
  cancer: KIRP
  clinical:
    path: formats/tcga-cdr/TCGA-CDR-SupplementalTableS1.xlsx
    where: {type: KIRP}
    time: OS.time
    time_unit: days
    event: OS
    covariates:
      age: age_at_initial_pathologic_diagnosis
      sex: gender
      stage: ajcc_pathologic_tumor_stage
  require: [mrna]
  layers:
    mrna: {path: tcga/tcga_kirp_all_clean.csv.zip, features: "*_rnaseq"}
    mutation: {path: tcga/tcga_kirp_all_clean.csv.zip, features: "*_mut"}
