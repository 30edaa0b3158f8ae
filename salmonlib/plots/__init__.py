"""One function per figure: a tidy table in, an Axes out."""
