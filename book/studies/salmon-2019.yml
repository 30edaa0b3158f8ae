# The SALMON paper's patients and eigengenes. Needs `salmonlib fetch salmon-2019`.
title: The SALMON paper's breast cancer cohort
cohort: salmon-2019
