"""From the values of all class pairs to one class, or one score for each class."""

from libc.string cimport memset

from svmcore._runtime.memory cimport data_of

import numpy as np


cdef const double* pair_values(values, Py_ssize_t n_classes) except? NULL:
    return <double*> data_of(values, len(values) * n_classes * (n_classes - 1) // 2, sizeof(double))


def vote(values, errors, Py_ssize_t n_classes):
    """The class with most votes in each row, the lowest among equals.

    It is -1 where the outcome could change if each value were off by the row's error.
    """
    cdef Py_ssize_t row, i, j, winner, n_rows = len(values)
    cdef const double* value = pair_values(values, n_classes)
    cdef const double* error = <double*> data_of(errors, n_rows, 8)
    winners, tallies = np.empty(n_rows, np.intp), np.empty(2 * n_classes, np.intp)
    cdef Py_ssize_t* out = <Py_ssize_t*> data_of(winners, n_rows, sizeof(Py_ssize_t))
    cdef Py_ssize_t* won = <Py_ssize_t*> data_of(tallies, 2 * n_classes, sizeof(Py_ssize_t))
    cdef Py_ssize_t* lost = won + n_classes
    cdef Py_ssize_t wins, losses
    cdef bint lower_wins, higher_wins
    with nogil:
        for row in range(n_rows):
            memset(won, 0, 2 * n_classes * sizeof(Py_ssize_t))
            winner = 0
            for i in range(n_classes):
                wins, losses = won[i], lost[i]
                for j in range(i + 1, n_classes):
                    lower_wins, higher_wins = value[0] > error[row], value[0] <= -error[row]
                    wins += lower_wins
                    losses += higher_wins
                    won[j] += higher_wins
                    lost[j] += lower_wins
                    value += 1
                won[i], lost[i] = wins, losses
                if wins > won[winner]:
                    winner = i
            out[row] = winner
            for i in range(n_classes):
                if i != winner and n_classes - 1 - lost[i] + (i < winner) > won[winner]:
                    out[row] = -1
    return winners


def one_against_rest(values, Py_ssize_t n_classes):
    """Each class's votes, plus its summed values squeezed into (-1/3, 1/3) to break ties."""
    cdef Py_ssize_t row, i, j, n_rows = len(values)
    cdef const double* value = pair_values(values, n_classes)
    tallies = np.zeros((2, n_rows, n_classes))
    cdef double* votes = <double*> data_of(tallies, tallies.size, 8)
    cdef double* sums = votes + n_rows * n_classes
    with nogil:
        for row in range(n_rows):
            for i in range(row * n_classes, (row + 1) * n_classes):
                for j in range(i + 1, (row + 1) * n_classes):
                    votes[i] += value[0] >= 0
                    votes[j] += value[0] < 0
                    sums[i] += value[0]
                    sums[j] -= value[0]
                    value += 1
    return tallies[0] + tallies[1] / (3 * (abs(tallies[1]) + 1))
