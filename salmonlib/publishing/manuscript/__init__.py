"""The Word file that a build writes for a manuscript."""

WORD_FILE = "manuscript.docx"
