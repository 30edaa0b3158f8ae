"""How a build fails."""


class BuildError(RuntimeError):
    """A chapter or the site could not be made. The command prints it without a traceback."""
