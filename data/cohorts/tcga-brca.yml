title: TCGA breast cancer
description: >-
  Women with invasive breast cancer from The Cancer Genome Atlas. The source had already kept only the 5,000 most
  variable genes of mRNA and of methylation.
cohort:
  cancer: BRCA
  clinical:
    path: tcga-brca-clinical.csv
    time: [days_to_death, days_to_last_followup]
    event: vital_status
    covariates: [age, stage, n_stage]
    annotations: [pam50, histology, t_stage, m_stage, positive_nodes]
  layers:
    mrna: {path: tcga-brca-mrna.parquet, filtered: true}
    mirna: {path: tcga-brca-mirna.parquet}
    methylation: {path: tcga-brca-methylation.parquet, filtered: true}
replicate: [scan-b, metabric, nki, gse25066, nci, gse3143]
signatures: [ggi, gene70, oncotype-dx, endopredict]
