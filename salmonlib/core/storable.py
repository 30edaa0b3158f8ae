"""The mark of a class whose objects may be part of a saved model."""


class Storable:
    """Saved as its attributes: arrays, pandas objects, plain values, containers and other storables.

    The class's module, its name and its attributes' names are part of the saved format. Changing one
    takes a new format version and a migration in ``models/saving.py``.
    """
