title: GSE25066 breast cancer
description: >-
  Women with breast cancer who had chemotherapy before surgery, measured on Affymetrix arrays and followed for distant
  relapse. This is a third party's copy with about 1,300 genes, as z-scores.
cohort:
  cancer: BRCA
  clinical:
    path: gse25066/GSE25066_pData.txt
    id: geo_accession
    time: drfs_even_time_years
    event: drfs_1_event_0_censored
    endpoint: {name: distant relapse-free survival, event: distant relapse, events: distant relapses}
    covariates: {age: age_years, t_stage: clinical_t_stage, n_stage: clinical_nodal_status, grade: grade, er: er_status_ihc}
    missing: {grade: [4=Indeterminate], er_status_ihc: [I]}
    recode:
      er: {P: positive, N: negative}
    annotations: {pam50: pam50_class}
  layers:
    mrna: {path: gse25066/Breast.rda, platform: {path: gse25066/GPL96.rda}, filtered: true}
replicate: [tcga-brca, scan-b, metabric, nki, nci, gse3143]
signatures: [ggi, gene70, oncotype-dx, endopredict]
