"""The parameters of the drug chapters."""

from salmonlib.data.parameters.base import Group


class DrugParameters(Group):
    """Drug response"""
