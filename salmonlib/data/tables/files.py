"""From a path to its contents: unpacking, telling the format, and decoding text."""

import bz2
import gzip
import hashlib
import lzma
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path, PurePosixPath
from typing import Any, TextIO

from charset_normalizer import from_bytes

from salmonlib.core.errors import InputError, some, suggest
from salmonlib.data.tables.limits import check_expansion, check_limit

#: Smaller inputs are read again faster than the cache would answer.
CACHED_FROM_BYTES = 2_000_000

_SIGNATURES = {
    b"\x1f\x8b": "gzip",
    b"BZh": "bzip2",
    b"\xfd7zXZ": "xz",
    b"PK\x03\x04": "zip",
    b"PAR1": "parquet",
    b"\x89HDF": "h5ad",
    b"\xd0\xcf\x11\xe0": "an old or password-protected Excel workbook",
    b"%PDF": "a PDF document",
    b"RDX2\n": "r",
    b"RDX3\n": "r",
    b"RDA2\n": "r",
    b"RDA3\n": "r",
    b"X\n\x00\x00": "r",
    b"\x28\xb5\x2f\xfd": "compressed with Zstandard",
    b"\x80\x04": "a Python pickle",
    b"\x80\x05": "a Python pickle",
}
#: What a failed download leaves under a table's name.
_NOT_DOWNLOADED = {
    b"<!doctype html": "a web page",
    b"<html": "a web page",
    b"version https://git-lfs": "a Git LFS pointer",
}
_STREAMS: dict[str, Any] = {"gzip": gzip.open, "bzip2": bz2.open, "xz": lzma.open}
_DAMAGE = (EOFError, OSError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, tarfile.TarError, RuntimeError)
#: In order of preference, since nearly any bytes are valid Windows text.
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_DECODED_SAMPLE = 2**23


def require_file(path: Path) -> None:
    """Refuse a path that is not a file with something in it."""
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a file in it.")
    if not path.is_file():
        beside = [each.name for each in path.parent.iterdir()] if path.parent.is_dir() else []
        advice = suggest(path.name, beside) if beside else "Paths in a study file start from its own folder."
        raise InputError(f"{path} does not exist. {advice}")
    if not path.stat().st_size:
        raise InputError(f"{path.name} is empty. Save or download it again.")
    check_limit(path.name, "bytes, unpacked", path.stat().st_size)


def sha256(path: Path) -> str:
    """Hash a file's contents."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@contextmanager
def unpacked(path: Path) -> Iterator[tuple[Path, str]]:
    """Yield a plain file with the contents of ``path``, and its format: text, xlsx, parquet, h5ad or r.

    The contents decide the format, not the name. An archive must hold one data file.
    """
    require_file(path)
    with ExitStack() as stack:
        plain = path
        for _ in range(4):
            try:
                form = _format(plain, path)
                if form not in (*_STREAMS, "zip", "tar"):
                    break
                target = Path(stack.enter_context(tempfile.TemporaryDirectory()), "contents")
                _unpack(plain, form, target, path)
                plain = target
            except PermissionError as error:
                raise InputError(
                    f"{path.name}: {error.strerror}. Close any program that has it open."
                ) from None
            except _DAMAGE as error:
                raise InputError(
                    f"{path.name} is a truncated or damaged archive ({error}). Download or save it again."
                ) from None
        if form not in ("text", "xlsx", "parquet", "h5ad", "r"):
            raise InputError(
                f"{path.name} is {form}, which is not read. Save it as CSV, TSV, xlsx or Parquet."
            )
        yield plain, form


def _format(plain: Path, origin: Path) -> str:
    with plain.open("rb") as file:
        head = file.read(512)
    if head[257:262] == b"ustar":
        return "tar"
    for start, found in _NOT_DOWNLOADED.items():
        if head.lstrip().lower().startswith(start):
            raise InputError(f"{origin.name} is {found}, and not the data. Download the file itself.")
    form = next((form for signature, form in _SIGNATURES.items() if head.startswith(signature)), "text")
    if form == "zip":
        with zipfile.ZipFile(plain) as archive:
            check_expansion(origin.name, origin.stat().st_size, sum(m.file_size for m in archive.infolist()))
            return "xlsx" if "xl/workbook.xml" in archive.namelist() else form
    return form


def _unpack(plain: Path, form: str, target: Path, origin: Path) -> None:
    with ExitStack() as stack:
        if form == "zip":
            zipped = stack.enter_context(zipfile.ZipFile(plain))
            members = [member.filename for member in zipped.infolist() if not member.is_dir()]
            stream: Any = zipped.open(_only(members, origin))
        elif form == "tar":
            tarred = stack.enter_context(tarfile.open(plain))
            stream = tarred.extractfile(_only([m.name for m in tarred if m.isfile()], origin))
        else:
            stream = _STREAMS[form](plain)
        with stream, target.open("wb") as output:
            while block := stream.read(2**22):
                output.write(block)
                check_expansion(origin.name, origin.stat().st_size, output.tell())


def _only(members: list[str], origin: Path) -> str:
    data = [m for m in members if not PurePosixPath(m).name.upper().startswith((".", "MANIFEST", "README"))]
    if len(data) != 1:
        raise InputError(f"{origin.name} holds {len(data)} files ({some(data)}). Unpack it and name one.")
    return data[0]


def open_text(plain: Path, source: str) -> TextIO:
    """Open UTF-8, UTF-16 or Windows text, with any line ending."""
    with plain.open("rb") as file:
        sample = file.read(_DECODED_SAMPLE)
    readings = from_bytes(sample, cp_isolation=_ENCODINGS, threshold=100, preemptive_behaviour=False)
    text = min(readings, key=lambda reading: _ENCODINGS.index(reading.encoding), default=None)
    if text is None or "\0" in str(text):
        raise InputError(f"{source} is not text in a usual encoding. Save it as CSV UTF-8.")
    return plain.open(encoding=text.encoding.replace("utf_8", "utf_8_sig"), errors="replace")


def read_text(path: Path) -> str:
    """Return the text of a file, which may be compressed."""
    with unpacked(path) as (plain, _), open_text(plain, path.name) as file:
        return file.read()
