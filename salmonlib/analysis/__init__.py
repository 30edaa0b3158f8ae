"""What a chapter needs beyond the public library: its set-up, and the sentences made from its results."""

import warnings

# In a notebook, importing any library that has a progress bar would print this, with a path, on the page.
warnings.filterwarnings("ignore", "IProgress not found")
