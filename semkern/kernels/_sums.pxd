from libc.stdint cimport int32_t, int64_t, uint8_t

cpdef enum:
    # How a row is held.
    BYTES = 0  # int8. A row may be read up to GROUP bytes past its end
    NIBBLES = 1  # as in Rows.multiply, in whole blocks
    FLOATS = 2
    CELLS = 3  # one CellPair after another

    LANES = 16  # floats in the widest vector register
    GROUP = 32  # columns of weights that are worked on together
    NIBBLE_BLOCK = 128  # values in 64 bytes
    TILE = 6  # texts that share a pass over the weights: with two vectors each, AVX2 has room


cdef struct CellPair:  # most sparse rows have one or two cells, and so take no branch
    int32_t first_column, second_column
    float first, second
    bint is_last


cdef struct RowSum:  # out += the rows, each times its weight
    int form
    int64_t width, n
    const uint8_t** rows
    const float* weights
    float* out


cdef struct TileProduct:  # out = features @ weights, for up to TILE texts
    const float* features
    const float* weights  # (groups, depth, GROUP)
    float* out
    int64_t texts, depth, columns, features_stride, out_stride


cdef struct Scaling:  # the vector gets this length, unless it is all zeros
    float* vector
    int64_t width  # a multiple of LANES
    float length
    float* factor  # where to note what it was multiplied by


cdef void add_rows(const RowSum* job, int variant) noexcept nogil
cdef void multiply_tile(const TileProduct* job, int variant) noexcept nogil
cdef void scale_vector(const Scaling* job, int variant) noexcept nogil
