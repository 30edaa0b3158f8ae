"""What notebooks call: a study and its parameters in, cached stages and findings out."""

import warnings

# In a notebook, importing any library that has a progress bar would print this, with a path, on the page.
warnings.filterwarnings("ignore", "IProgress not found")
