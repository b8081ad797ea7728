from libc.stdint cimport int64_t


cdef void reshare(double* shares, const double* scores, int64_t size, double total,
                  double* scratch) noexcept nogil
