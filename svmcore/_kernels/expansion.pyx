"""Weighted sums over fixed support vectors, for prediction."""

from libc.math cimport INFINITY

from svmcore._kernels.rows cimport Rows, Scheme
from svmcore._kernels.sweep cimport Sources, Targets, pack_slab, sources_of, sweep, targets_of
from svmcore._runtime.matrix cimport Matrix
from svmcore._runtime.memory cimport Buffer, data_of
from svmcore._runtime.team cimport Team

import numpy as np


cdef class Expansion:
    """Support vectors packed once, in segments, each with several rows of weights.

    Row r of `weights`, over segment s, adds to output column `columns[s, r]`. So every support
    vector is evaluated once for all the class pairs that use it.
    """

    cdef Rows rows
    cdef Sources sources
    cdef Buffer packed
    cdef object columns
    cdef Py_ssize_t n_columns

    def __init__(self, Scheme scheme, vectors, weights, segment_sizes, columns, Team team):
        self.rows = Rows(scheme, Matrix(vectors))
        self.columns = np.ascontiguousarray(columns, np.intp)
        self.n_columns = self.columns.max() + 1
        weights = np.ascontiguousarray(weights, np.float64)
        ends = np.cumsum(segment_sizes, dtype=np.intp)
        cdef Py_ssize_t count = self.rows.matrix.n_rows, n_outputs = len(weights)
        if ends[len(ends) - 1] != count or self.columns.shape != (len(ends), n_outputs):
            raise ValueError("the segments do not match the support vectors and their weights")
        cdef double* weight_data = <double*> data_of(weights, n_outputs * count, sizeof(double))
        self.sources = sources_of(self.rows, NULL, count, weight_data, n_outputs, count)
        self.sources.segment_ends = <Py_ssize_t*> data_of(ends, len(ends), sizeof(Py_ssize_t))
        self.packed = Buffer()
        with nogil:
            pack_slab(&self.sources, self.packed, INFINITY, team)

    def largest_half_norm(self, Team team not None):
        cdef Rows rows = Rows(self.rows.scheme, self.rows.matrix)
        rows.survey(team, False)
        return max([rows.staged[i].half_norm for i in range(rows.matrix.n_rows)])

    def evaluate(self, X, Team team not None):
        """The sums for each row of X, and half its squared norm as staged."""
        cdef Rows rows = Rows(self.rows.scheme, Matrix(X))
        cdef Py_ssize_t n_rows = rows.matrix.n_rows
        if rows.matrix.n_columns != self.rows.matrix.n_columns:
            raise ValueError("X and the support vectors have different numbers of features")
        sums, half_norms = np.zeros((n_rows, self.n_columns)), np.zeros(n_rows)
        cdef Targets targets = targets_of(rows, NULL, 0, n_rows, self.n_columns)
        targets.sums = <double*> data_of(sums, sums.size, 8)
        targets.half_norms = <double*> data_of(half_norms, n_rows, 8)
        targets.sum_columns = <Py_ssize_t*> data_of(
            self.columns, self.columns.size, sizeof(Py_ssize_t)
        )
        with nogil:
            sweep(&self.sources, &targets, team)
        return sums, half_norms
