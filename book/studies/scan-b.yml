# One layer, with age and receptor status. Needs `salmonlib fetch scan-b`.
title: SCAN-B breast cancer
cohort: scan-b
