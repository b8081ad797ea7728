"""The arithmetic of predicting, in float32, with the sums kept in vector registers.

Each loop is compiled once for each instruction set, on the type of its registers. Small integers
are read 32 bits to a lane, on a little-endian machine. Four-bit values stay in the order that is
cheapest to unpack, which `nibble_order` gives.
"""

from libc.math cimport sqrtf

from ..core._registers cimport Register, clear, floats4, floats8, floats16, total_of

import numpy as np

cdef extern from "_dispatch.h" nogil:
    """
    SEMKERN_VARIANTS_BY_LANES(semkern_add_rows)
    SEMKERN_VARIANTS_BY_LANES(semkern_multiply_tile)
    SEMKERN_VARIANTS_BY_LANES(semkern_scale_vector)
    """
    ctypedef void (*semkern_loop)(void*) noexcept nogil
    const semkern_loop* add_rows_variants "semkern_add_rows_variants"
    const semkern_loop* multiply_tile_variants "semkern_multiply_tile_variants"
    const semkern_loop* scale_vector_variants "semkern_scale_vector_variants"
    float field "semkern_field"(float bits, int left, int right, int mask)


def nibble_order(int64_t width):
    """For each place in a sum of four-bit rows, the column of the table that it holds."""
    block, byte, half, lane = np.indices((width // NIBBLE_BLOCK, 4, 2, LANES)).reshape(4, -1)
    return half * (width // 2) + block * (NIBBLE_BLOCK // 2) + 4 * lane + byte


cdef void add_rows(const RowSum* job, int variant) noexcept nogil:
    add_rows_variants[variant](<void*>job)


cdef void multiply_tile(const TileProduct* job, int variant) noexcept nogil:
    multiply_tile_variants[variant](<void*>job)


cdef void scale_vector(const Scaling* job, int variant) noexcept nogil:
    scale_vector_variants[variant](<void*>job)


cdef inline void add_rows_loop "semkern_add_rows"(void* pointer, int lanes) noexcept nogil:
    cdef RowSum job = (<RowSum*>pointer)[0]
    if job.form == FLOATS:
        add_floats(job)
    elif job.form == CELLS:
        add_cells(job)
    elif job.form == BYTES:
        add_bytes(job, lanes)
    elif lanes == 16:
        add_nibbles[floats16](job, NULL)
    elif lanes == 8:
        add_nibbles[floats8](job, NULL)
    else:
        add_nibbles[floats4](job, NULL)


cdef inline void add_bytes(RowSum job, int lanes) noexcept nogil:
    cdef int64_t start = 0
    while start < job.width:
        if lanes == 16 and job.width - start > GROUP:  # or it would read too far
            start += add_byte_columns[floats16](job, start, NULL)
        elif lanes >= 8:
            start += add_byte_columns[floats8](job, start, NULL)
        else:
            start += add_byte_columns[floats4](job, start, NULL)


cdef inline int64_t add_byte_columns(RowSum job, int64_t start, Register* _) noexcept nogil:
    """Those that one register holds, from `start` on. Returns how many."""
    cdef Register[4] sums
    cdef Register bits
    cdef float[4 * LANES] spilled
    cdef int64_t i
    cdef int k, lane, lanes = sizeof(Register) // 4
    clear[Register](sums, 4)
    for i in range(job.n):
        bits = (<const Register*>(job.rows[i] + start))[0]
        for k in range(4):
            sums[k] += job.weights[i] * field(bits, 24 - 8 * k, 24, -1)
    for k in range(4):
        (<Register*>spilled)[k] = sums[k]
    for lane in range(lanes):
        for k in range(4):
            job.out[start + 4 * lane + k] += spilled[k * lanes + lane]
    return sizeof(Register)


cdef inline void add_nibbles(RowSum job, Register* _) noexcept nogil:
    """A value is masked where it lies, and its sum is shifted down at the end."""
    cdef Register[8] sums
    cdef Register bits
    cdef float weight, total, shift
    cdef float* out
    cdef int64_t i, start = 0
    cdef int k
    while start < job.width // 2:
        clear[Register](sums, 8)
        total = 0
        for i in range(job.n):
            bits, weight = (<const Register*>(job.rows[i] + start))[0], job.weights[i]
            total += weight
            for k in range(7):
                sums[k] += weight * field(bits, 0, 0, 15 << 4 * k)
            sums[7] += weight * field(bits, 0, 28, 15)
        out = job.out + start // 64 * NIBBLE_BLOCK + start % 64 // 4
        total *= 8  # the values' offset
        for k in range(8):
            shift = <float>1 / (1 << 4 * k % 28)
            (<Register*>(out + k * LANES))[0] += sums[k] * shift - total
        start += sizeof(Register)


cdef inline void add_floats(RowSum job) noexcept nogil:
    cdef const float* row
    cdef float weight
    cdef int64_t i, k
    for i in range(job.n):
        row, weight = <const float*>job.rows[i], job.weights[i]
        for k in range(job.width):
            job.out[k] += weight * row[k]


cdef inline void add_cells(RowSum job) noexcept nogil:
    cdef const CellPair* pair
    cdef float weight
    cdef int64_t i
    for i in range(job.n):
        pair, weight = <const CellPair*>job.rows[i], job.weights[i]
        while True:
            job.out[pair.first_column] += weight * pair.first
            job.out[pair.second_column] += weight * pair.second
            if pair.is_last:
                break
            pair += 1


cdef inline void multiply_loop "semkern_multiply_tile"(void* pointer, int lanes) noexcept nogil:
    if lanes == 16:
        multiply_groups[floats16]((<TileProduct*>pointer)[0], NULL)
    elif lanes == 8:
        multiply_groups[floats8]((<TileProduct*>pointer)[0], NULL)
    else:
        multiply_groups[floats4]((<TileProduct*>pointer)[0], NULL)


cdef inline void multiply_groups(TileProduct job, Register* _) noexcept nogil:
    cdef int64_t start = 0, lanes = sizeof(Register) // 4
    while start < job.columns:
        if job.texts == 1:
            multiply_columns[Register](job, start, 1, GROUP // lanes, NULL)
            start += GROUP
        elif job.columns - start <= lanes:
            multiply_columns[Register](job, start, TILE, 1, NULL)
            start += lanes
        else:
            multiply_columns[Register](job, start, TILE, 2, NULL)
            start += 2 * lanes


cdef inline void multiply_columns(TileProduct job, int64_t start, int texts, int registers,
                                  Register* _) noexcept nogil:
    """Each cell is summed in the same order whatever the sizes, so batching changes no score."""
    cdef const float* weights = job.weights + start // GROUP * job.depth * GROUP + start % GROUP
    cdef Register[GROUP] sums
    cdef float feature
    cdef int64_t k
    cdef int text, i
    clear[Register](sums, texts * registers)
    for k in range(job.depth):
        for text in range(texts):
            feature = job.features[text * job.features_stride + k]
            for i in range(registers):
                sums[text * registers + i] += feature * (<const Register*>(weights + k * GROUP))[i]
    for text in range(texts):
        for i in range(registers):
            (<Register*>(job.out + text * job.out_stride + start))[i] = sums[text * registers + i]


cdef inline void scale_loop "semkern_scale_vector"(void* pointer, int lanes) noexcept nogil:
    if lanes == 16:
        scale[floats16]((<Scaling*>pointer)[0], NULL)
    elif lanes == 8:
        scale[floats8]((<Scaling*>pointer)[0], NULL)
    else:
        scale[floats4]((<Scaling*>pointer)[0], NULL)


cdef inline void scale(Scaling job, Register* _) noexcept nogil:
    """The squares are summed in the same order whatever the registers' width."""
    cdef Register* vector = <Register*>job.vector
    cdef Register[LANES] squares
    cdef float[LANES] spilled
    cdef int64_t i, k, lanes = sizeof(Register) // 4, registers = LANES // lanes
    clear[Register](squares, registers)
    for k in range(job.width // LANES):
        for i in range(registers):
            squares[i] += vector[k * registers + i] * vector[k * registers + i]
    for i in range(registers):
        (<Register*>spilled)[i] = squares[i]
    cdef float total = total_of(spilled)
    cdef float factor = job.length / sqrtf(total) if total > 0 else 0
    job.factor[0] = factor
    for k in range(job.width // lanes):
        vector[k] *= factor
