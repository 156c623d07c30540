from svmcore._kernels.kernel cimport Kernel
from svmcore._kernels.rows cimport Rows


cdef class FeatureKernel(Kernel):
    cdef Rows rows
    cdef readonly double far_share  # of the rows, for which RBF must take the slow, careful path
