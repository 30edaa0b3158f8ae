"""The mark of a class whose objects may be part of a saved model."""


class Storable:
    """Saved as its attributes: arrays, pandas objects, plain values, containers and other storables.

    The class must be listed in ``models/stored_names.py``. Its attributes' names are part of the saved
    format: changing one takes a new format version and a migration.
    """
