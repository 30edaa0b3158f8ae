import os
import subprocess
import sys

import pytest

#: Every command prints through `typer.echo`, as this one does.
COMMAND = """
import typer
from salmonlib import cli
cli.app.command("say")(lambda: typer.echo("ER\\u03b1 caf\\u00e9"))
cli.main()
"""


@pytest.mark.parametrize(
    ("encoding", "printed"),
    [("cp1252", b"ER\\u03b1 caf\xe9"), ("utf-8", "ERα café".encode())],
)
def test_a_letter_that_the_pipe_lacks_is_spelt_out(encoding, printed):
    environment = os.environ | {"PYTHONIOENCODING": encoding}
    assert subprocess.check_output([sys.executable, "-c", COMMAND, "say"], env=environment).strip() == printed


@pytest.mark.skipif(sys.platform == "win32", reason="Windows reports a closed pipe as another error")
@pytest.mark.parametrize("argument", ["say", "--help"])
def test_a_closed_pipe_ends_the_command_quietly(argument):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([sys.executable, "-c", COMMAND, argument], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert done.stderr == b""
