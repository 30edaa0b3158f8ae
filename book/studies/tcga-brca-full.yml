# All six layers, receptor status and both burdens. Needs `salmonlib fetch tcga-brca-full`.
title: TCGA breast cancer, six layers
cohort: tcga-brca-full
