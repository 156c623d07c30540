"""Solvers for linear models. `docs/linear.md` describes them."""
