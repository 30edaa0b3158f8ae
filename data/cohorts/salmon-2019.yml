title: The SALMON paper's breast cancer cohort
description: >-
  The Cancer Genome Atlas patients of Huang et al. (2019), with the eigengenes that the authors computed from all of
  them.
cohort:
  cancer: BRCA
  clinical:
    path: salmon-2019/clinical.csv
    time: os_months
    event: os_status
    covariates: [age, er: er_status, pr: pr_status]
  layers:
    mrna: {path: salmon-2019/RNAseq_EigengeneMatrix.csv, kind: eigengenes}
    mirna: {path: salmon-2019/miRNAseq_EigengeneMatrix.csv, kind: eigengenes}
