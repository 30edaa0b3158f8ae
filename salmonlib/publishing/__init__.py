"""Running the notebooks and compiling the book, sweeps and workshop copies."""
