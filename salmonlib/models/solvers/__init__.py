"""How networks are trained and tuned: the Cox trainer, the perceptron and its optimisers, trees, and search."""
