title: NKI breast cancer
description: >-
  Women under 54 with early breast cancer from the Netherlands Cancer Institute, measured on two-colour Agilent
  arrays. This is a third party's copy with 272 of the 295 patients and about 1,000 genes.
cohort:
  cancer: BRCA
  clinical:
    path: nki/NKI_cleaned.csv
    id: Patient
    join: [{path: nki/NKI_curated.txt, id: sample_name}]
    time: survival
    time_unit: years
    event: eventdeath
    covariates: [age, size: diam, nodes: posnodes, grade, er]
  layers:
    mrna:
      path: nki/NKI_cleaned.csv
      features: {from: G3PDH_570, to: AF067420}
      platform: {path: nki/NKI_annot.rda}
      filtered: true
replicate: [tcga-brca, scan-b, metabric, gse25066, nci, gse3143]
# The 70 genes were chosen on some of these patients.
signatures: [ggi, oncotype-dx, endopredict]
