title: METABRIC breast cancer
description: >-
  Women with breast cancer from Britain and Canada, measured on Illumina arrays. This is a third party's copy with 489
  genes, as z-scores, among which ESR1 and MKI67 are missing.
cohort:
  cancer: BRCA
  clinical:
    path: metabric/breast_cancer_dataset.zip
    id: patient_id
    time: overall_survival_months
    event: death_from_cancer
    event_value: Died of Disease
    endpoint: {name: disease-specific survival, event: death from the disease, events: deaths from the disease, cause_specific: true}
    covariates:
      age: age_at_diagnosis
      size: tumor_size
      nodes: lymph_nodes_examined_positive
      grade: neoplasm_histologic_grade
      er: er_status
    annotations: {pam50: pam50_+_claudin-low_subtype}
  layers:
    mrna: {path: metabric/breast_cancer_dataset.zip, features: {from: brca1, to: ugt2b7}, filtered: true}
    mutation: {path: metabric/breast_cancer_dataset.zip, features: "*_mut"}
replicate: [tcga-brca, scan-b, nki, gse25066, nci, gse3143]
signatures: [ggi, gene70, oncotype-dx, endopredict]
