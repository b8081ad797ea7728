"""Sparse rows: checking them, renaming their columns, and multiplying them by dense matrices."""

cimport cython
from libc.stdint cimport int8_t, int32_t, int64_t, uint8_t, uint64_t
from libc.string cimport memcpy

import numpy as np

cdef extern from "_dispatch.h" nogil:
    """
    SEMKERN_VARIANTS(semkern_multiply)
    SEMKERN_VARIANTS(semkern_sample)
    """
    ctypedef void (*semkern_loop)(void*) noexcept nogil
    const semkern_loop* multiply_variants "semkern_multiply_variants"
    const semkern_loop* sample_variants "semkern_sample_variants"
    int semkern_variants()
    void prefetch "semkern_prefetch"(const void*)

INSTRUCTION_SETS = ("baseline", "avx2", "avx512")[:semkern_variants()]
INSTRUCTION_SET = INSTRUCTION_SETS[len(INSTRUCTION_SETS) - 1]  # the tests try the others too

cdef enum:
    LANES = 16  # independent partial sums, which the compiler keeps in vector registers

ctypedef fused index_t:
    int32_t
    int64_t


def chosen_variant():
    """The number of the compiled loops that suit this CPU."""
    return INSTRUCTION_SETS.index(INSTRUCTION_SET)


cdef void* address_of(array, dtype, list held) except? NULL:
    """Of the array as C reads it, which `held` keeps alive. None gives NULL."""
    if array is None:
        return NULL
    array = np.ascontiguousarray(array, dtype)
    held.append(array)
    return <void*><size_t>array.ctypes.data


def check_compressed(const int64_t[::1] indptr, const index_t[::1] indices, int64_t n, int64_t m):
    """What is wrong with the structure of an n by m CSR matrix, or None."""
    cdef int64_t i
    cdef index_t faults = 0, last = min(m - 1, 0x7FFFFFFF) if index_t is int32_t else m - 1
    if indptr.shape[0] != n + 1 or indptr[0] != 0 or indptr[n] > indices.shape[0]:
        return "indptr does not fit its shape and entries"
    for i in range(n):
        if indptr[i] > indptr[i + 1]:
            return f"indptr falls at {i}"
    for i in range(indptr[n]):
        faults |= (indices[i] < 0) | (indices[i] > last)
    return "an index is out of range" if faults else None


@cython.final
cdef class Rows:
    """A checked CSR matrix, and a factor for each row."""

    def __cinit__(self, indptr, indices, data, int64_t columns):
        self.indptr, self.indices, self.data, self.columns = indptr, indices, data, columns
        self.n = len(indptr) - 1
        self.scale = np.ones(self.n)

    def __reduce__(self):
        return Rows, (*map(np.asarray, (self.indptr, self.indices, self.data)), self.columns)

    def is_finite(self):
        cdef int64_t e
        cdef uint64_t bits, carries = 0
        for e in range(self.data.shape[0]):  # in integers, which vectorise without -ffast-math
            memcpy(&bits, &self.data[e], 8)
            carries |= (bits & 0x7FF0000000000000ULL) + 0x0010000000000000ULL
        return not carries >> 63

    def select(self, const int32_t[::1] targets, const double[::1] factors, int64_t columns):
        """Move column j to targets[j], times factors[j]. Those at a target below 0 are left out.

        Returns the new rows, and for each the sums of squares that were kept and left out.
        """
        if not self.columns == targets.shape[0] == factors.shape[0]:
            raise ValueError("each column needs a target and a factor")
        cdef int64_t i, e, size = 0
        for i in range(self.columns):
            if targets[i] >= columns:
                raise ValueError("a column's target is out of range")
        indptr, data = np.zeros(self.n + 1, np.int64), np.empty(self.data.shape[0] + 1)
        indices, squares = np.empty(len(data), np.int32), np.zeros((2, self.n))
        cdef int64_t[::1] ends = indptr
        cdef int32_t[::1] moved = indices
        cdef double[::1] values = data
        cdef double[:, ::1] sums = squares
        cdef double x, kept, lost
        cdef int32_t target
        with nogil:
            for i in range(self.n):
                kept = lost = 0
                for e in range(self.indptr[i], self.indptr[i + 1]):
                    target = targets[self.indices[e]]
                    x = self.data[e] * factors[self.indices[e]]
                    moved[size], values[size] = target, x
                    size += (target >= 0) & (x != 0)
                    kept += x * x * (target >= 0)
                    lost += x * x * (target < 0)
                ends[i + 1], sums[0, i], sums[1, i] = size, kept, lost
        return Rows(indptr, indices[:size], data[:size], columns), squares[0], squares[1]

    def sample(self, left, const float[:, ::1] right):
        """The cells of left @ right.T where these rows have an entry, in the entries' order.

        `left` is float64, or has four bits a value as in `multiply`.
        """
        cdef bint is_packed = left.dtype == np.uint8
        left = np.ascontiguousarray(left, np.uint8 if is_packed else np.float64)
        cdef int64_t width = left.shape[1] * (2 if is_packed else 1)
        if (len(left), right.shape[0], width) != (self.n, self.columns, right.shape[1]):
            raise ValueError("the matrices do not fit the rows")
        cdef double[::1] cells = np.empty(self.data.shape[0])
        if not (cells.shape[0] and width):
            return np.zeros(cells.shape[0])
        cdef const uint8_t[:, ::1] source = left.view(np.uint8)
        cdef double[::1] unpacked = np.empty(width)
        cdef int variant = chosen_variant()
        cdef SampledProduct job = SampledProduct(
            &self.indptr[0], &self.indices[0], &source[0, 0], &right[0, 0], &cells[0],
            NULL, self.n, width,
        )
        if is_packed:
            job.unpacked = &unpacked[0]
        with nogil:
            sample_variants[variant](&job)
        return np.asarray(cells)

    def multiply_sparse(self, const int32_t[::1] indptr, const int32_t[::1] indices,
                        const float[::1] data, int64_t width):
        """These rows times a checked CSR matrix, as a dense array."""
        if indptr.shape[0] != self.columns + 1:
            raise ValueError("the matrix does not fit the rows")
        product = np.zeros((self.n, width))
        cdef double[:, ::1] out = product
        cdef int64_t i, e, k, last = self.data.shape[0] - 1
        cdef double x
        with nogil:
            for i in range(self.n if data.shape[0] else 0):
                for e in range(self.indptr[i], self.indptr[i + 1]):
                    prefetch(&indptr[self.indices[min(e + 8, last)]])
                    k = indptr[self.indices[min(e + 4, last)]]
                    prefetch(&indices[0] + k)
                    prefetch(&data[0] + k)
                    x = self.data[e] * self.scale[i]
                    for k in range(indptr[self.indices[e]], indptr[self.indices[e] + 1]):
                        out[i, indices[k]] += x * data[k]
        return product

    def multiply(self, matrix):
        """These rows, with their factors, times a matrix, as a dense float64 array.

        The matrix is float64, float32, int8, or uint8 with two values from -8 to 7 in a byte,
        offset by 8: the low halves are the left half of a row.
        """
        matrix = np.ascontiguousarray(matrix)
        if matrix.dtype not in (np.float64, np.float32, np.int8, np.uint8) or matrix.ndim != 2 or (
            len(matrix) != self.columns
        ):
            raise ValueError(f"cannot multiply {self.columns} columns by a {matrix.shape} matrix")
        product = np.zeros((self.n, matrix.shape[1] * (2 if matrix.dtype == np.uint8 else 1)))
        if not (product.size and self.data.shape[0]):
            return product
        cdef const uint8_t[:, ::1] source = matrix.view(np.uint8)
        cdef double[:, ::1] out = product
        cdef int variant = chosen_variant()
        cdef Product job = Product(
            &self.indptr[0], &self.indices[0], &self.data[0], &self.scale[0], &source[0, 0],
            &out[0, 0], self.n, out.shape[1], source.shape[1], matrix.itemsize,
        )
        with nogil:
            multiply_variants[variant](&job)
        return product


cdef struct Product:
    const int64_t* indptr
    const int32_t* indices
    const double* data
    const double* scale
    const uint8_t* matrix
    double* out
    int64_t n, width, row_bytes, item_bytes


cdef inline void multiply "semkern_multiply"(void* pointer) noexcept nogil:
    cdef Product job = (<Product*>pointer)[0]
    cdef int64_t i, e, k, half = job.width // 2, last = job.indptr[job.n] - 1
    cdef const uint8_t* row
    cdef double* out
    cdef double x
    for i in range(job.n):
        out = job.out + i * job.width
        for e in range(job.indptr[i], job.indptr[i + 1]):
            row = job.matrix + job.indices[min(e + 8, last)] * job.row_bytes
            prefetch(row)
            prefetch(row + 64)
            prefetch(row + job.row_bytes - 1)
            row, x = job.matrix + job.indices[e] * job.row_bytes, job.data[e] * job.scale[i]
            if job.item_bytes == 8:
                for k in range(job.width):
                    out[k] += x * (<const double*>row)[k]
            elif job.item_bytes == 4:
                for k in range(job.width):
                    out[k] += x * (<const float*>row)[k]
            elif job.row_bytes == job.width:
                for k in range(job.width):
                    out[k] += x * (<const int8_t*>row)[k]
            else:
                for k in range(half):
                    out[k] += x * (<int32_t>(row[k] & 15) - 8)
                for k in range(half):
                    out[half + k] += x * (<int32_t>(row[k] >> 4) - 8)


cdef struct SampledProduct:
    const int64_t* indptr
    const int32_t* indices
    const uint8_t* left
    const float* right
    double* out
    double* unpacked  # for a row of `left` if it has four bits a value, or else NULL
    int64_t n, width


cdef inline void sample "semkern_sample"(void* pointer) noexcept nogil:
    cdef SampledProduct job = (<SampledProduct*>pointer)[0]
    cdef int64_t i, e, k, lane, half = job.width // 2, blocks = job.width // LANES
    cdef const double* left
    cdef const float* right
    cdef double[LANES] sums
    cdef double total
    for i in range(job.n):
        left = job.unpacked
        if not job.unpacked:
            left = <const double*>job.left + i * job.width
        for k in range(half if job.unpacked else 0):
            job.unpacked[k] = <int32_t>(job.left[i * half + k] & 15) - 8
            job.unpacked[half + k] = <int32_t>(job.left[i * half + k] >> 4) - 8
        for e in range(job.indptr[i], job.indptr[i + 1]):
            right = job.right + job.indices[e] * job.width
            for lane in range(LANES):
                sums[lane] = 0
            for k in range(blocks):
                for lane in range(LANES):
                    sums[lane] += left[k * LANES + lane] * right[k * LANES + lane]
            total = 0
            for k in range(blocks * LANES, job.width):
                total += left[k] * right[k]
            for lane in range(LANES):
                total += sums[lane]
            job.out[e] = total
