title: NCI breast cancer
description: >-
  Women with breast cancer from Oxford, measured on the National Cancer Institute's cDNA arrays and followed for
  relapse. This is a third party's copy with about 4,100 genes; 3% of the values are missing.
cohort:
  cancer: BRCA
  clinical:
    path: nci/sotiriou03.descr.rda
    id: Patients
    time: RFS.days
    event: Relapse.
    endpoint: {name: relapse-free survival, event: relapse, events: relapses}
    covariates: {age: Age, size: Size..cm, nodes: Nodes.positive, grade: Grade, er: ER.alpha.category.IHC..1.positive..0.negative.}
    recode:
      er: {0: negative, 1: positive}
  layers:
    mrna:
      path: nci/sotiriou03.data.GE.rda
      platform: {path: nci/sotiriou03.geneID.rda, id: Unique.id, gene: Gene.symbol}
replicate: [tcga-brca, scan-b, metabric, nki, gse25066, gse3143]
signatures: [ggi, gene70, oncotype-dx, endopredict]
