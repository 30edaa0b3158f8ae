title: GSE3143 breast cancer
description: >-
  Women with breast cancer from Duke University, measured on Affymetrix arrays. This is a third party's copy with
  about 8,650 genes, and the oestrogen receptor's level is its only covariate.
cohort:
  cancer: BRCA
  clinical:
    path: gse3143/gse3143pheno.rda
    id: TTBNO
    time: Survival_Time(months)
    event: Status(0=alive,1=dead)
    covariates: {er_level: ERlev}
  layers:
    mrna: {path: gse3143/gse3143.rda}
replicate: [tcga-brca, scan-b, metabric, nki, gse25066, nci]
signatures: [ggi, gene70, oncotype-dx, endopredict]
