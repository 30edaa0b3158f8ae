"""One module for each notebook, named after it. None imports another."""
