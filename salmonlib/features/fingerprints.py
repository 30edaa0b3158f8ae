"""Recognising a model's training patients under any ids, from salted hashes of their profiles.

A hash covers the direction of eight standardised features, so it survives rounding, another column order and
a few absent genes. A profile gives many such hashes. They are stored sorted, apart from one another, so
nothing tells which belong to one patient.
"""

import hashlib
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from salmonlib.core.storable import Storable
from salmonlib.data.assembly.twins import continuous_features
from salmonlib.data.cohort import Cohort
from salmonlib.features.filters import moments
from salmonlib.features.standardiser import SELF_STANDARDISED

_HASHES, _FEATURES_EACH, _PLANES = 64, 8, 48
#: Two patients can share a hash by chance. The same patient shares at least this many.
_FEWEST_MATCHES = 3


def _hash_rows(salt: str, prefix: bytes, rows: np.ndarray) -> np.ndarray:
    """Return a whole number of five bytes for each row."""
    begun, digests = hashlib.blake2b(prefix, digest_size=5, salt=bytes.fromhex(salt)), []
    for row in np.ascontiguousarray(rows).view(f"V{rows.itemsize * rows.shape[1]}").ravel().tolist():
        (own := begun.copy()).update(row)
        digests.append(own.digest())
    return np.frombuffer(b"".join(digests), np.uint8).reshape(-1, 5) @ 256 ** np.arange(4, -1, -1)


@dataclass
class ProfileHashes(Storable):
    """The hashes of one layer of continuous features."""

    columns: pd.Index
    mean: np.ndarray
    scale: np.ndarray
    #: Shape (hashes, features each): the columns that each hash covers.
    picks: np.ndarray
    #: Shape (features each, planes). A hash says on which side of each plane the features lie.
    planes: np.ndarray
    salt: str
    hashes: np.ndarray
    #: How many hashes must match. It is well above what two training patients share.
    needed: int = _FEWEST_MATCHES

    @classmethod
    def of(cls, table: pd.DataFrame) -> Self | None:
        """Learn from a training layer, or return None if it cannot tell its patients apart."""
        features = continuous_features(table.to_numpy(), _HASHES * _FEATURES_EACH)
        table = table.iloc[:, features].dropna(how="all")
        if table.shape[1] < 3:
            return None
        _, mean, scale = moments(table.to_numpy(float))
        salt = hashlib.sha256(mean.tobytes()).hexdigest()[:32]
        rng, each = np.random.default_rng(0), min(_FEATURES_EACH, table.shape[1])
        picks = np.array([rng.choice(table.shape[1], each, replace=False) for _ in range(_HASHES)])
        layer = cls(table.columns, mean, scale, picks, rng.normal(size=(each, _PLANES)), salt, np.zeros(0))
        own = layer._hashes((table.to_numpy(float) - mean) / scale)
        hashes, counts = np.unique(own[own > 0], return_counts=True)
        layer.hashes = hashes[counts == 1]
        # Had they been left out of training, patients would match the hashes that just one other has.
        shared = np.isin(own, hashes[counts == 2]).sum(axis=1)
        layer.needed += 2 * int(np.quantile(shared, 0.99, method="higher"))
        return layer if layer.needed <= len(layer.hashes) / len(table) else None

    def recognises(self, table: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        """Return which rows are training patients, and which have enough values to tell."""
        values = table.reindex(columns=self.columns).to_numpy(float)
        count, own_mean, own_scale = moments(values)
        versions = [self._hashes((values - self.mean) / self.scale)]
        if count.max() >= SELF_STANDARDISED:  # The same patients may come back on another scale.
            versions.append(self._hashes((values - own_mean) / np.where(own_scale > 0, own_scale, np.nan)))
        matches = np.max([np.isin(hashes, self.hashes).sum(axis=1) for hashes in versions], axis=0)
        return matches >= self.needed, (versions[0] > 0).sum(axis=1) >= self.needed

    def _hashes(self, z: np.ndarray) -> np.ndarray:
        """Return an array (patients, hashes), with 0 where a feature is missing."""
        hashes = np.zeros((len(z), len(self.picks)), np.int64)
        for number, picks in enumerate(self.picks):
            part = z[:, picks].clip(-3, 3)
            rows = np.flatnonzero(~np.isnan(part).any(axis=1))
            sides = np.packbits(part[rows] @ self.planes > 0, axis=1)
            hashes[rows, number] = _hash_rows(self.salt, bytes([number]), sides)
        return hashes


@dataclass
class CallHashes(Storable):
    """One hash for each patient of a layer of calls, such as mutations, if two would hardly share it by chance."""

    columns: pd.Index
    #: How often each feature is not zero.
    shares: np.ndarray
    salt: str
    hashes: np.ndarray

    @classmethod
    def of(cls, table: pd.DataFrame) -> Self:
        """Learn from a training layer."""
        called = table.dropna(how="all").fillna(0) != 0
        shares = ((called.sum() + 1) / (len(called) + 2)).to_numpy()
        layer = cls(table.columns, shares, hashlib.sha256(shares.tobytes()).hexdigest()[:32], np.zeros(0))
        hashes = layer._hashes(table)
        layer.hashes = np.unique(hashes[hashes > 0])
        return layer

    def recognises(self, table: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        """Return which rows are training patients, and which are unusual enough to tell."""
        hashes = self._hashes(table)
        return np.isin(hashes, self.hashes), hashes > 0

    def _hashes(self, table: pd.DataFrame) -> np.ndarray:
        values = table.reindex(columns=self.columns).fillna(0).to_numpy(np.float32) + 0
        # Only the calls count as evidence: among thousands of genes, having none is common.
        rare = (values != 0) @ np.log10(self.shares) < -7
        hashes = np.zeros(len(values), np.int64)
        hashes[rare] = _hash_rows(self.salt, b"", values[rare])
        return hashes


def fingerprints(cohort: Cohort) -> dict[str, ProfileHashes | CallHashes]:
    """Return, by layer, the hashes of a training cohort. Calls serve only where no layer is continuous."""
    profiles = {name: ProfileHashes.of(table) for name, table in cohort.layers.items()}
    found: dict[str, ProfileHashes | CallHashes] = {name: each for name, each in profiles.items() if each}
    return found or {name: CallHashes.of(table) for name, table in cohort.layers.items()}
