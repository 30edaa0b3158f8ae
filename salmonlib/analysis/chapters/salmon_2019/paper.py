"""What Huang et al. (2019) report."""

#: The concordance of each of the five folds with all 74 inputs. The paper gives their median and mean.
FOLDS = (0.7509, 0.7285, 0.7317, 0.5855, 0.6623)

TABLE_1 = {
    "Patients": "583",
    "mRNA modules": "57",
    "miRNA modules": "12",
    "Months of follow-up, median": "31.70",
    "Months of follow-up, range": "0.00–216.59",
    "Age, median": "57",
    "Age, range": "26–90",
    "ER positive": "76.16%",
    "PR positive": "67.41%",
}

#: The paper's text has these figures for two sets; the others are only drawn.
MEDIANS = {"all": 0.7285, "burdens + clinical": 0.6949}
LOG_RANK = {"all": 1.201e-4, "burdens + clinical": 3.67e-3}

#: Table 2: t and p of the paired test between two sets.
TABLE_2 = {
    "i − ii": (-0.784, 0.477),
    "i − iii": (-0.676, 0.536),
    "i − iv": (-0.832, 0.452),
    "i − v": (-2.928, 0.043),
    "i − vi": (-3.315, 0.030),
    "ii − iii": (0.406, 0.705),
    "ii − iv": (-0.487, 0.652),
    "ii − v": (-0.092, 0.931),
    "ii − vi": (-0.652, 0.550),
    "iii − iv": (0.247, 0.817),
    "iii − v": (-5.804, 0.004),
    "iii − vi": (-2.710, 0.054),
    "iv − v": (-4.168, 0.014),
    "iv − vi": (-3.603, 0.023),
    "v − vi": (-1.529, 0.201),
}

#: The patients in each age group.
AGE_PATIENTS = {"26-50": 191, "51-70": 280, "71-90": 112}

#: Tables 3 and 4: by group, the leading inputs with the median change of concordance when each is zeroed.
ZEROING = {
    "all": {
        "age": -0.1257,
        "pr": -0.0343,
        "mrna 13": -0.0150,
        "mrna 47": -0.0071,
        "mrna 5": -0.0059,
        "mrna 36": -0.0053,
        "mrna 51": -0.0047,
    },
    "26-50": {"pr": -0.0247, "mrna 1": 0, "mrna 2": 0, "mrna 3": 0, "mrna 4": 0},
    "51-70": {"er": -0.0807, "mrna 13": -0.0221, "mrna 4": -0.0185, "mrna 5": -0.0150, "age": -0.0150},
    "71-90": {
        "mrna 11": -0.0323,
        "mrna 1": -0.0233,
        "mrna 29": -0.0233,
        "mrna 35": -0.0233,
        "mrna 4": -0.0222,
    },
}
#: The paper's retraining on the inputs that zeroing selected.
SELECTED = {
    "inputs": 33,
    "mean": 0.7108,
    "median": 0.7200,
    "t against all inputs": -0.861,
    "p": 0.438,
}

#: The enrichments that the paper names: module, library, its words, a pattern for our terms, its p-value.
CLAIMS = (
    (13, "gene-atlas", "CD8+ T cells", r"^CD8\+", 6.54e-6),
    (13, "gene-atlas", "CD4+ T cells", r"^CD4\+", 1.50e-2),
    (13, "archs4", "breast, bulk tissue", r"^breast \(bulk", 1.867e-3),
    (47, "cytoband", "6q14-q16, 6q21", r"^6q(?:1[4-6]|21)", None),
    (5, "go-bp", "extracellular matrix", r"^extracellular matrix organization", None),
    (5, "go-bp", "cell adhesion", r"^cell adhesion$", None),
    (5, "go-bp", "cell migration", r"^cell migration$", None),
    (36, "cytoband", "14q23-q24, 14q31-q32", r"^14q(?:2[34]|3[12])", None),
    (51, "cytoband", "6q14-q15, 6q21-q26", r"^6q(?:1[45]|2[1-6])", None),
    (11, "go-bp", "epithelium development", r"^epithelium development$", 2.253e-9),
    (1, "go-bp", "chromosome organization", r"^chromosome organization$", 5.344e-17),
    (29, "cytoband", "19q13.41", r"^19q13", 1.517e-25),
    (35, "cytoband", "1q34", r"^1[pq]34", 1.252e-15),
    (4, "go-bp", "mitotic cell cycle process", r"^mitotic cell cycle process$", 2.183e-70),
)

#: The percentage of pairs of modules whose correlation is above 0.8.
CORRELATED = {"mrna": 0.94, "mirna": 3.03}
