# Ridge Cox regression by cv.glmnet on the folds that benchmarks/cancers.py writes into a folder.
suppressPackageStartupMessages(library(glmnet))
folder <- commandArgs(trailingOnly = TRUE)[1]
read <- function(name) as.matrix(read.csv(file.path(folder, name), row.names = 1))
genes <- read("genes.csv")
covariates <- read("covariates.csv")
outcome <- read("outcome.csv")
tested <- read("tested.csv") == 1

# glmnet refuses a time of zero.
y <- cbind(time = outcome[, "time"] + 0.01, status = outcome[, "event"])
penalised <- rep(0:1, c(ncol(covariates), ncol(genes)))
set.seed(0)
started <- Sys.time()
risks <- apply(tested, 2, function(test) {
  limits <- apply(genes[!test, ], 2, quantile, c(0.05, 0.95))
  x <- cbind(covariates, t(pmin(pmax(t(genes), limits[1, ]), limits[2, ])))
  fit <- cv.glmnet(x[!test, ], y[!test, ], family = "cox", alpha = 0, nfolds = 5, penalty.factor = penalised,
                   cox.ties = "breslow")
  predict(fit, x, s = "lambda.min")[, 1]
})
write.csv(risks, file.path(folder, "risks.csv"), row.names = FALSE)
cat(difftime(Sys.time(), started, units = "secs"))
