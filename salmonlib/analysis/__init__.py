"""What notebooks call: a study and its parameters in, cached stages and findings out."""
