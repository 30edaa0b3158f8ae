# A build keeps the pages that it has. A page of docs/ that is not listed goes at the end of the manual.
format: jb-book
root: index
parts:
  - caption: The patients and their data
    chapters:
      - file: primer
      - file: cohort
      - file: preprocessing
      - file: modules
      - file: module-cards
  - caption: Predicting survival
    chapters:
      - file: training
      - file: comparisons
      - file: importance
      - file: enrichment
      - file: markers
      - file: subgroups
      - file: replication
      - file: prediction
      - file: report
      - file: manuscript
  - caption: Risk classes and drugs
    chapters:
      - file: selection
      - file: risk-classes
      - file: drug-response
      - file: drug-transfer
  - caption: Checking the evidence
    chapters:
      - file: salmon-2019
      - file: malik-2021
      - file: leakage
  - caption: Manual
    chapters:
      - file: manual/install
      - file: manual/commands
      - file: manual/own-data
      - file: manual/study-file
      - file: manual/input-rules
      - file: manual/downloads
      - file: manual/python
      - file: manual/notebooks
      - file: manual/survival-models
      - file: manual/replication
      - file: manual/markers
      - file: manual/scoring
      - file: manual/risk-classes
      - file: manual/drug-response
      - file: manual/sweeps
      - file: manual/scaling
      - file: manual/performance
      - file: manual/manuscript
      - file: manual/publishing
      - file: manual/teaching
  - caption: Reference
    chapters:
      - file: glossary
      - file: parameters
      - file: api
      - file: data
      - file: references
