"""What `init` finds in a folder: a table, or a family of files with one sample each."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from salmonlib.data.tables.reader import Table, read_table
from salmonlib.data.tables.rows import TOP_ROWS
from salmonlib.data.tables.values import to_text

#: The roles of tables that the study does not use, and of files that could not be read.
UNUSED, UNREAD = "unused", "unread"
#: How many columns from the left may name a table's rows.
ID_COLUMNS = 3


@dataclass(eq=False)
class Find:
    """One entry that a study file could have."""

    files: list[Path]
    #: A key of the study file, such as ``clinical`` or ``segments``; a kind of layer; or None while unknown.
    role: str | None
    #: The entry's keys other than ``path``.
    keys: dict[str, Any] = field(default_factory=dict)
    remark: str = ""
    #: Among finds of one role, the lowest is used.
    rank: int = 0
    #: For a family of files, what stands for their names.
    pattern: str | None = None

    @classmethod
    def unused(cls, files: list[Path], reason: str = "") -> Self:
        """Set files aside. Without a ``reason`` they go unmentioned."""
        return cls(files, UNUSED, remark=reason)

    def path(self, folder: Path) -> str:
        """Return the path from the folder that was surveyed, or a pattern that fits all the family's files."""
        paths = [file.relative_to(folder) for file in self.files]
        if not self.pattern:
            return paths[0].as_posix()
        if len({len(path.parts) for path in paths}) > 1:
            return f"**/{self.pattern}"
        levels = zip(*(path.parent.parts for path in paths), strict=True)
        return "/".join([*(names[0] if len(set(names)) == 1 else "*" for names in levels), self.pattern])

    @cached_property
    def top(self) -> Table:
        """The first rows of the first file."""
        return read_table(self.files[0], self.keys.get("sheet"), rows=TOP_ROWS)

    @cached_property
    def whole(self) -> Table:
        """The whole of the first file."""
        return read_table(self.files[0], self.keys.get("sheet"))

    @property
    def columns(self) -> list[str]:
        """The names of the table's columns."""
        return list(self.top.cells.columns)

    @cached_property
    def row_names(self) -> list[list[str]]:
        """The whole of each column that could name the rows."""
        table = read_table(self.files[0], self.keys.get("sheet"), keep=lambda header: header[:ID_COLUMNS])
        return [to_text(column).dropna().to_list() for _, column in table.cells.items()]
