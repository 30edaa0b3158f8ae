"""The parameters of NCA and the risk classifier."""

from salmonlib.data.parameters.base import Group


class ClassParameters(Group):
    """NCA and risk classes"""
