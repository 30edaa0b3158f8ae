# Writes the R files beside it, from made-up values: `Rscript make.R` in this folder.
# It needs Biobase, SummarizedExperiment, DESeq2 and tibble.
suppressMessages({library(Biobase); library(SummarizedExperiment); library(DESeq2)})

ids <- c("P1", "P2", "P3", "P4")
counts <- matrix(c(100L, 300L, 600L, 200L, 200L, 600L, NA, 500L, 500L, 10L, 30L, 60L), 3,
                 dimnames = list(c("TP53", "ESR1", "ERBB2"), ids))
logs <- matrix(seq(1, 6.5, 0.5), 3, dimnames = dimnames(counts))
patients <- data.frame(
  patient = ids,
  os_months = c(10, 20.5, 30, 44),
  dead = c(TRUE, FALSE, TRUE, NA),
  stage = factor(c("II", "I", NA, "III"), c("III", "II", "I")),
  centre = c("Malmö", "Zürich", NA, "Malmö"),
  diagnosed = as.Date("2020-01-01") + 0:3,
  last_seen = as.POSIXct("2021-01-01 00:30", tz = "Europe/Stockholm") + 86400 * 0:3,
  followed = as.difftime(c(7, 14, 21, 28), units = "days")
)
samples <- data.frame(patients[-1], row.names = ids)

saveRDS(patients, "frame.rds")
saveRDS(tibble::as_tibble(patients), "tibble.rds", compress = FALSE, version = 2)
saveRDS(logs, "matrix.rds", compress = "xz")
saveRDS(data.frame(gene = c("A", rownames(logs)), rbind(0, logs), row.names = NULL)[-1, ], "subset.rds")
save(patients, logs, file = "both.rda")
other <- logs + 1
save(logs, other, file = "two-matrices.rda")

probes <- rbind(logs, logs[1, ] + 2, 0)
rownames(probes) <- c("1_at", "2_at", "3_at", "4_at", "AFFX-5_at")
genes <- data.frame(`Gene Symbol` = c(rownames(logs), "TP53", NA), row.names = rownames(probes), check.names = FALSE)
eset <- ExpressionSet(probes, AnnotatedDataFrame(samples), AnnotatedDataFrame(genes))
saveRDS(list(GSE1_series_matrix.txt.gz = eset), "getgeo.rds")

ranges <- GRanges("chr1", IRanges(1:3, width = 9))
names(ranges) <- rownames(counts)
experiment <- SummarizedExperiment(list(counts = counts, logs = logs), rowRanges = ranges, colData = samples)
saveRDS(experiment, "ranged.rds")
saveRDS(SummarizedExperiment(list(logs), colData = samples), "experiment.rds")
counts[is.na(counts)] <- 0L
saveRDS(DESeqDataSetFromMatrix(counts, samples, ~1), "deseq.rds")

saveRDS(function() file.create("evaluated"), "function.rds")
saveRDS(seq_len(2e9), "sequence.rds")
