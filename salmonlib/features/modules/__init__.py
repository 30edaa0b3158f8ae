"""Co-expression modules by lmQCM, and their eigengenes."""
