"""The ``salmonlib`` command. Commands import the library when they run, so that ``--help`` is quick."""

import gc
import io
import signal
import sys
from typing import Any

import typer

from salmonlib.cli import books, inputs, scoring
from salmonlib.core.errors import InputError, UnavailableError
from salmonlib.core.memory import collect_rarely
from salmonlib.publishing.errors import BuildError

app = typer.Typer(
    help="Relate multi-omics data to survival and drug response, in a book that runs.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
_COMMANDS: list[Any] = [*books.COMMANDS, *inputs.COMMANDS, *scoring.COMMANDS]
for _command in _COMMANDS:
    app.command()(_command)


def main() -> None:
    """Run the command line, and print what the user can mend without a traceback."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # Tidy up as for Ctrl-C.
    collect_rarely()
    # If JupyterLab has brought this in, jsonschema spends two seconds on it, for a format that no notebook uses.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A pipe's encoding may lack a letter of a name.
    try:
        app(prog_name="salmonlib")
    except (InputError, UnavailableError, BuildError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(1)
    finally:
        gc.freeze()  # Spares the exit a walk through the libraries' objects.
