title: TCGA breast cancer, six layers
description: >-
  Women with invasive breast cancer from The Cancer Genome Atlas, with protein, copy number, mutations and receptor
  status added to the bundled layers. The source had already kept only the 5,000 most variable genes of mRNA and of
  methylation.
cohort:
  cancer: BRCA
  clinical:
    path: tcga-brca-clinical.csv
    join:
      - path: tcga-brca-full/nationwidechildrens.org_clinical_patient_brca.txt
    time: [days_to_death, days_to_last_followup]
    event: vital_status
    covariates: [age, stage, n_stage, er: er_status_by_ihc, pr: pr_status_by_ihc]
    missing: {er_status_by_ihc: [Indeterminate], pr_status_by_ihc: [Indeterminate]}
    annotations: [pam50, histology, t_stage, m_stage, positive_nodes]
  layers:
    mrna: {path: tcga-brca-mrna.parquet, filtered: true}
    mirna: {path: tcga-brca-mirna.parquet}
    methylation: {path: tcga-brca-methylation.parquet, filtered: true}
    protein: {path: tcga-brca-full/BRCA.RPPA.20160128.rda}
    cnv: {path: tcga-brca-full/tcga_brca_all_clean.csv.zip, features: "*_cnv"}
    mutation: {path: tcga-brca-full/TCGA-BRCA.mutect2_snv.tsv.gz}
  segments: {path: tcga-brca-full/BRCA.CNV.rda}
  mutations: {path: tcga-brca-full/TCGA-BRCA.mutect2_snv.tsv.gz}
replicate: [scan-b, metabric, nki, gse25066, nci, gse3143]
signatures: [ggi, gene70, oncotype-dx, endopredict]
