"""Harrell's concordance, beside lifelines."""

import numpy as np

from benchmarks.cohorts import outcome

SMALL = {"patients": 600, "vectors": 1}


def make_input(patients, vectors):
    risks = np.random.default_rng(0).normal(size=(vectors, patients))
    time, event = outcome(risks[0], 0.3)
    return {"time": time, "event": event, "risks": risks}


def ours(data):
    from salmonlib import concordance_index

    return concordance_index(data["time"], data["event"], data["risks"])


def peer(data):
    from lifelines.utils import concordance_index

    return [concordance_index(data["time"], -risk, data["event"]) for risk in data["risks"]]


def agree(data, ours, peer):
    gap = np.abs(ours - np.array(peer)).max()
    return gap < 1e-12, f"largest gap {gap:.0e}"
