"""The default drug-response model: one Gaussian process over all drugs, and a biomarker for each."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special
from scipy.sparse.linalg import LinearOperator, cg

from salmonlib.models.drug_base import DrugModel, Layers, filled
from salmonlib.models.drug_kernels import PENALTIES, LayerKernel, misfit, solve_among, spectrum, z_scores

#: Added to the drugs' correlation matrix, which few lines and many drugs would leave singular.
_NUGGET = 0.3
#: How many of the responses' principal components weigh the layers and set the biomarkers' background.
_LEADING = 30
#: Prior variance of a biomarker's effect, in the drug's deviations per deviation of the feature.
_EFFECT_VARIANCE = 0.02
#: A feature with a lower probability of being a drug's biomarker is not kept.
_NEGLIGIBLE = 1e-3
#: Features tested at a time, which bounds the memory.
_BLOCK = 2048


@dataclass(eq=False, repr=False)
class DrugResponse(DrugModel):
    """Predict each drug's ln IC50 from lines that look alike, and from the drug's likeliest biomarker.

    Each layer gives a Gaussian kernel, weighted by how much of the responses it explains alone.
    The responses are rotated to their principal components, each of which gets the ridge
    penalty of highest marginal likelihood, so drugs that act alike share their evidence. Unmeasured
    responses are integrated out. Each drug may then have one feature with an effect of its own, and
    the candidates are averaged by their posterior probabilities. Nothing is random.

    Parameters
    ----------
    layers : list of str, optional
        Unset, every layer of the screen.
    biomarkers : bool
        False leaves out the single features.

    Attributes
    ----------
    layer_weights_ : Series
        Each layer's share of the kernel.
    biomarkers_ : DataFrame
        drug, layer, feature, probability, and effect: the change in ln IC50 per standard deviation
        of the feature if it is the drug's biomarker. Most probable first.

    Examples
    --------
    >>> genes = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 8))).add_prefix("gene")
    >>> screen = sl.DrugScreen({"mrna": genes}, pd.DataFrame({"drug": -2 * genes["gene3"]}))
    >>> sl.DrugResponse().fit(screen).biomarkers_["feature"][0]
    'gene3'
    """

    layers: Sequence[str] | None = None
    biomarkers: bool = True

    def _fit(self, layers: Layers, response: np.ndarray) -> None:
        missing = np.isnan(response)
        z, mean, sd = z_scores(response)
        z, offset = _expected(z, missing)
        self.means_ = mean + offset * sd
        self.kernels_ = {name: LayerKernel(self.scales_[name], x) for name, x in layers.items()}
        kernels = np.array([each.training() for each in self.kernels_.values()])
        components = np.linalg.eigh(z.T @ z)[1]
        leading = slice(-min(_LEADING, len(z) - 1), None)
        weights = _layer_weights(kernels, z @ components[:, leading])
        self.layer_weights_ = pd.Series(weights, list(layers), name="weight")
        values, vectors = spectrum(np.tensordot(weights, kernels, 1))

        rotated = vectors.T @ z @ components
        penalties = PENALTIES[misfit(values, rotated).argmin(axis=0)]
        variances = values[:, None] + penalties
        signal = np.mean(rotated**2 / variances, axis=0)
        precision = 1 / (signal * variances + _NUGGET / 3)
        z = _integrate_out(z, missing, vectors, components, precision)
        rotated = vectors.T @ z

        self.biomarkers_ = pd.DataFrame(columns=["drug", "layer", "feature", "probability", "effect"])
        if self.biomarkers:
            self._fit_biomarkers(layers, rotated, values, vectors, float(np.median(penalties[leading])), sd)
        # The kernel gets only what the biomarkers leave, so that no effect is counted twice.
        rest = (rotated - vectors.T @ self._biomarker_effects(layers) / sd) @ components
        variances = values[:, None] + PENALTIES[misfit(values, rest).argmin(axis=0)]
        self.dual_ = vectors @ (rest / variances) @ components.T * sd

    def _fit_biomarkers(
        self,
        layers: Layers,
        rotated: np.ndarray,
        values: np.ndarray,
        vectors: np.ndarray,
        penalty: float,
        sd: np.ndarray,
    ) -> None:
        """Test every feature for every drug in a linear mixed model, with the kernel as its background."""
        whiten = (vectors / np.sqrt(values + penalty)).T.astype(np.float32)
        targets = (rotated / np.sqrt(values + penalty)[:, None]).astype(np.float32)
        # Beforehand, no biomarker at all is as likely as all of the features together.
        none = np.log(sum(x.shape[1] for x in layers.values()))
        total, candidates = np.full(len(sd), none), []
        for name, x in layers.items():
            names = self.scales_[name].columns.to_numpy(object)
            for start in range(0, len(names), _BLOCK):
                log_bayes, effects = _single_effects(whiten @ filled(x[:, start : start + _BLOCK]), targets)
                total = np.logaddexp(total, special.logsumexp(log_bayes, axis=1))
                kept = drug, feature = np.nonzero(log_bayes > none + np.log(_NEGLIGIBLE))
                columns = {"drug": drug, "layer": name, "feature": names[start + feature]}
                columns |= {"probability": log_bayes[kept], "effect": effects[kept] * sd[drug]}
                candidates.append(pd.DataFrame(columns))
        found = pd.concat(candidates)
        found["probability"] = np.exp(found["probability"] - total[found["drug"]])
        found["drug"] = np.array(self.measured_, dtype=object)[found["drug"]]
        found = found[found["probability"] > _NEGLIGIBLE]
        self.biomarkers_ = found.sort_values("probability", ascending=False, kind="stable", ignore_index=True)

    def _biomarker_effects(self, layers: Layers) -> np.ndarray:
        total = np.zeros((len(next(iter(layers.values()))), len(self.measured_)))
        for name, found in self.biomarkers_.groupby("layer"):
            columns = self.scales_[name].columns.get_indexer(found["feature"])
            used, rows = np.unique(columns, return_inverse=True)
            effects = np.zeros((len(used), len(self.measured_)))
            drugs = pd.Index(self.measured_).get_indexer(found["drug"])
            effects[rows, drugs] = found["probability"] * found["effect"]
            total += filled(layers[name][:, used]) @ effects
        return total

    def _predict(self, layers: Layers) -> np.ndarray:
        kernel = sum(w * self.kernels_[name].against(layers[name]) for name, w in self.layer_weights_.items())
        return self.means_ + kernel @ self.dual_ + self._biomarker_effects(layers)


def _single_effects(features: np.ndarray, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return log Bayes factors and posterior mean slopes (targets, features), one feature at a time."""
    noise = np.maximum(np.mean(targets**2, axis=0), 1e-12)[:, None]
    scores = targets.T @ features
    spread = 1 / (np.einsum("ij,ij->j", features, features) + noise / _EFFECT_VARIANCE)
    return (np.log(spread * noise / _EFFECT_VARIANCE) + scores**2 * spread / noise) / 2, scores * spread


def _expected(z: np.ndarray, missing: np.ndarray, rounds: int = 3) -> tuple[np.ndarray, np.ndarray]:
    """Replace each missing z-score by its expectation given the line's other drugs, and centre again."""
    offset = np.zeros(z.shape[1])
    for _ in range(rounds if missing.any() else 0):
        precision = np.linalg.inv(z.T @ z / len(z) + _NUGGET * np.eye(z.shape[1]))
        pull = np.where(missing, 0, z) @ precision
        for line in np.flatnonzero(missing.any(axis=1)):
            gaps = missing[line]
            z[line, gaps] = -solve_among(precision[gaps], gaps, pull[line, gaps])
        offset += z.mean(axis=0)
        z -= z.mean(axis=0)
    return z, offset


def _layer_weights(kernels: np.ndarray, outputs: np.ndarray) -> np.ndarray:
    """Weigh each layer by the square of the log marginal likelihood that it gains, alone, over noise."""
    if len(kernels) == 1:
        return np.ones(1)
    misfits = [
        misfit(values, vectors.T @ outputs) for values, vectors in map(spectrum, kernels.astype(np.float32))
    ]
    weights = np.array([(each[-1] - each.min(axis=0)).sum() for each in misfits]) ** 2 + 1e-9
    return weights / weights.sum()


def _integrate_out(
    z: np.ndarray, missing: np.ndarray, vectors: np.ndarray, components: np.ndarray, precision: np.ndarray
) -> np.ndarray:
    """Move the missing entries to where they have no pull on the fit, which is then that of the rest."""
    vectors, components, precision = (a.astype(np.float32) for a in (vectors, components, precision))

    def pull(table: np.ndarray) -> np.ndarray:
        rotated = vectors.T @ table.astype(np.float32) @ components
        return (vectors @ (rotated * precision) @ components.T)[missing].astype(float)

    def spread(entries: np.ndarray) -> np.ndarray:
        table = np.zeros_like(z)
        table[missing] = entries
        return table

    if not missing.any():
        return z
    system = LinearOperator((missing.sum(),) * 2, lambda entries: pull(spread(entries)), dtype=float)
    return z - spread(cg(system, pull(z), rtol=0.02, maxiter=30)[0])
