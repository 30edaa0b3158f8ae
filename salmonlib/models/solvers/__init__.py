"""How networks are trained and tuned: the stacked trainer, the perceptron and its optimisers, and search."""
