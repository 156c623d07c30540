"""Trains and evaluates linear models, as plain arrays."""
