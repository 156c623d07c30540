"""Kernels: each gives a block of values and weighted sums of them."""
