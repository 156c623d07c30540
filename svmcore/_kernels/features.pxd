from svmcore._kernels.kernel cimport Kernel
from svmcore._kernels.rows cimport Rows


cdef class FeatureKernel(Kernel):
    cdef Rows rows
