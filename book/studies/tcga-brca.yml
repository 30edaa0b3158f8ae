# The default study. It needs no network.
title: TCGA breast cancer
cohort: tcga-brca
parameters:
  folds: 5
  repeats: 3
  seed: 0
