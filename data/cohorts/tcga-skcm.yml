title: TCGA skin melanoma
description: >-
  Patients with skin melanoma from The Cancer Genome Atlas. The source kept about 1,550 cancer-related genes, as
  z-scores of unlogged values, and only patients with a scanned slide. Many samples are metastases, taken long after
  the diagnosis from which survival is counted.
cohort:
  cancer: SKCM
  clinical:
    path: formats/tcga-cdr/TCGA-CDR-SupplementalTableS1.xlsx
    where: {type: SKCM}
    time: OS.time
    time_unit: days
    event: OS
    covariates:
      age: age_at_initial_pathologic_diagnosis
      sex: gender
      stage: ajcc_pathologic_tumor_stage
  require: [mrna]
  layers:
    mrna: {path: tcga/tcga_skcm_all_clean.csv.zip, features: "*_rnaseq"}
    mutation: {path: tcga/tcga_skcm_all_clean.csv.zip, features: "*_mut"}
