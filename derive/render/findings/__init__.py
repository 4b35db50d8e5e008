"""The checker's findings in each format. Nothing here imports sympy until it has to."""
