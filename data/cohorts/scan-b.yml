title: SCAN-B breast cancer
description: >-
  A sample of the population-based Swedish SCAN-B study of breast cancer, measured by RNA sequencing. This is a third
  party's copy with 400 of the 3,273 patients and 10,000 genes.
cohort:
  cancer: BRCA
  clinical:
    path: scan-b/samplesBC.rda
    id: title
    join: [{path: scan-b/GSE96058_sampDesc.rda, id: title}]
    time: overall_survival_days
    event: overall_survival_event
    covariates: {age: age_at_diagnosis, er: er_status, pr: pgr_status, size: tumor_size, nodes: lymphNode_Status, grade: nhg}
    recode:
      er: {0: negative, 1: positive}
      pr: {0: negative, 1: positive}
    annotations: {pam50: pam50_subtype, grade: nhg}
  layers:
    mrna: {path: scan-b/exprBC.rda}
replicate: [tcga-brca, metabric, nki, gse25066, nci, gse3143]
signatures: [ggi, gene70, oncotype-dx, endopredict]
