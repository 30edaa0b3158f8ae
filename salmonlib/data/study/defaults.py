"""The defaults that the book's parameters share with the library's arguments.

Each is named after its parameter, whose help in ``parameters/`` says what it means.
"""

from typing import Final

# Cross-validation
FOLDS: Final = 5
INNER_FOLDS: Final = 5
BOOTSTRAPS: Final = 1000
FLIPS: Final = 4999

# Filters and modules. The first three are SALMON's for mRNA; `features.layer` has those for smaller layers.
GAMMA: Final = 0.7
BETA: Final = 0.4
MIN_SIZE: Final = 10
CORRELATION: Final = "spearman"
COMPONENTS: Final = 32
MAX_MISSING: Final = 0.2
MEAN_FILTER: Final = 0.2
VARIANCE_FILTER: Final = 0.2
CLIP: Final = 0.05

# SALMON and its rivals
EPOCHS: Final = 100
ENSEMBLE: Final = 2
TREES: Final = 200

# Interpretation
IMPORTANCE_METHOD: Final = "permutation"
PERMUTATIONS: Final = 20
FDR: Final = 0.05
MIN_SET_SIZE: Final = 5
MAX_SET_SIZE: Final = 500
GSEA_PERMUTATIONS: Final = 1000
RANDOM_SIGNATURES: Final = 500

# NCA and risk classes
NCA_FEATURES: Final = 20
NCA_CANDIDATES: Final = 1000
CLASS_HIDDEN: Final = (7, 7)
CLASS_TRIALS: Final = 12

# Drug response
DRUG_THRESHOLD: Final = "kmeans"
DRUG_FEATURES: Final = 18
DRUG_CANDIDATES: Final = 1000
DRUG_TRIALS: Final = 12
