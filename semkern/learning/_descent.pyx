"""Dual coordinate descent for linear SVMs with the squared hinge loss (Hsieh et al., 2008).

One `Descent` trains up to LANES one-against-rest problems in the same passes over the rows. The
weights of the sparse features are stored feature by lane, so that one cache line and one vector
instruction serve every lane. Those of the dense features are stored lane by feature, so that a row
pays only for the lanes in which it is near the margin. A problem's result does not depend on its
lane or on its neighbours, so any split among threads gives the same model.

The dense features are 16-bit integers in units of 1 / DENSE_ONE, padded to a multiple of PADDING.
"""

cimport cython
from libc.stdint cimport int16_t, int32_t, int64_t, uint16_t, uint64_t

import numpy as np

from ..core import _rows

cdef extern from "_dispatch.h" nogil:
    """
    SEMKERN_VARIANTS(semkern_restore)
    SEMKERN_VARIANTS(semkern_sweep)
    SEMKERN_VARIANTS(semkern_score)
    """
    ctypedef void (*semkern_loop)(void*) noexcept nogil
    const semkern_loop* restore_variants "semkern_restore_variants"
    const semkern_loop* sweep_variants "semkern_sweep_variants"
    const semkern_loop* score_variants "semkern_score_variants"
    void prefetch "semkern_prefetch"(const void*)

cpdef enum:
    LANES = 16
    PADDING = 32
    DENSE_ONE = 32767

cdef enum:
    CACHE_LINE = 64
    AHEAD = 16  # entries
    MAX_SWEEPS = 1000

# A row this far beyond a lane's margin is set aside until the lane checks that it has converged.
cdef float SET_ASIDE = 0.1


cdef struct State:
    # The features.
    const int64_t* indptr
    const int32_t* indices
    const float* data
    const int16_t* dense
    int64_t width
    # The model.
    float* sparse_weights
    float* dense_weights
    float intercepts[LANES]
    float bias  # the square of the constant feature that the intercepts are the weights of
    # The rows at hand, by place. `cells` has LANES values for each: duals, or scores.
    int64_t size
    const int64_t* rows
    float* cells
    const float* costs  # signed by the row's side; 0 leaves it out of that lane
    float* squares
    uint16_t* active  # a bit for each lane
    int32_t* order
    # One sweep.
    float* unpacked  # the dense features of the current row
    uint16_t running, checking
    float lowest[LANES]
    float highest[LANES]


cdef inline void unpack(State* state, int64_t row) noexcept nogil:
    cdef const int16_t* source = state.dense + row * state.width
    cdef float* target = state.unpacked
    cdef float unit = 1.0 / <float>DENSE_ONE
    cdef int64_t k
    for k in range(state.width):
        target[k] = source[k] * unit


cdef inline float dot(const float* a, const float* b, int64_t width) noexcept nogil:
    cdef float[PADDING] sums
    cdef int64_t block, k
    for k in range(PADDING):
        sums[k] = 0
    for block in range(width // PADDING):
        prefetch(b + (block + 4) * PADDING)  # as in score_row, and for the same two reasons
        for k in range(PADDING):
            sums[k] += a[block * PADDING + k] * b[block * PADDING + k]
    for k in range(16):
        sums[k] += sums[k + 16]
    for k in range(8):
        sums[k] += sums[k + 8]
    for k in range(4):
        sums[k] += sums[k + 4]
    return (sums[0] + sums[2]) + (sums[1] + sums[3])


cdef inline void score_row(State* state, int64_t row, uint16_t lanes, float* out) noexcept nogil:
    """The unpacked row's scores, which are whole only in `lanes`."""
    cdef float[LANES] sums
    cdef const float* weights
    cdef int64_t entry, lane, last = state.indptr[row + 1] - 1
    for lane in range(LANES):
        sums[lane] = state.intercepts[lane]
    for entry in range(state.indptr[row], state.indptr[row + 1]):
        # This also keeps the compiler from vectorising over the entries, at a fifth of the speed.
        prefetch(state.sparse_weights + <int64_t>state.indices[min(entry + AHEAD, last)] * LANES)
        weights = state.sparse_weights + <int64_t>state.indices[entry] * LANES
        for lane in range(LANES):
            sums[lane] += state.data[entry] * weights[lane]
    for lane in range(LANES):
        out[lane] = sums[lane]
    for lane in range(LANES):
        if lanes >> lane & 1:
            out[lane] += dot(state.unpacked, state.dense_weights + lane * state.width, state.width)


cdef inline void add_row(State* state, int64_t row, const float* amounts) noexcept nogil:
    """Add the unpacked row to each lane's weights, times that lane's amount."""
    cdef float[LANES] steps
    cdef float* weights
    cdef const float* unpacked = state.unpacked
    cdef float value
    cdef int64_t entry, lane, k
    for lane in range(LANES):
        steps[lane] = amounts[lane]
        state.intercepts[lane] += state.bias * amounts[lane]
    for entry in range(state.indptr[row], state.indptr[row + 1]):
        weights = state.sparse_weights + <int64_t>state.indices[entry] * LANES
        value = state.data[entry]
        for lane in range(LANES):
            weights[lane] += value * steps[lane]
    for lane in range(LANES):
        if amounts[lane]:
            weights, value = state.dense_weights + lane * state.width, amounts[lane]
            for k in range(state.width):
                weights[k] += value * unpacked[k]


cdef inline void restore "semkern_restore"(void* pointer) noexcept nogil:
    """Find the rows' squared lengths, and the weights that their duals stand for."""
    cdef State* state = <State*>pointer
    cdef float[LANES] amounts
    cdef float cost
    cdef int64_t place, row, entry, lane
    cdef bint any_dual
    for place in range(state.size):
        row = state.rows[place]
        unpack(state, row)
        state.squares[place] = state.bias + dot(state.unpacked, state.unpacked, state.width)
        for entry in range(state.indptr[row], state.indptr[row + 1]):
            state.squares[place] += state.data[entry] * state.data[entry]
        any_dual = False
        for lane in range(LANES):
            cost = state.costs[place * LANES + lane]
            amounts[lane] = state.cells[place * LANES + lane] * ((cost > 0) - (cost < 0))
            any_dual |= amounts[lane] != 0
        if any_dual:
            add_row(state, row, amounts)


cdef inline void fetch(State* state, int64_t place) noexcept nogil:
    cdef int64_t k, row = state.rows[place]
    prefetch(state.cells + place * LANES)
    prefetch(state.costs + place * LANES)
    prefetch(state.indices + state.indptr[row])
    prefetch(state.data + state.indptr[row])
    for k in range(state.width // PADDING):  # a cache line each
        prefetch(state.dense + row * state.width + k * PADDING)


cdef inline void sweep "semkern_sweep"(void* pointer) noexcept nogil:
    """One step for each row in each of its active lanes, and the range of the gradients met."""
    cdef State* state = <State*>pointer
    cdef float[LANES] scores, amounts
    cdef float cost, side, slack, dual, gradient
    cdef int64_t turn, place, lane, ahead
    cdef uint16_t lanes
    cdef bint moved
    for turn in range(state.size):
        ahead = state.order[min(turn + 2, state.size - 1)]
        if (state.active[ahead] | state.checking) & state.running:
            fetch(state, ahead)
        place = state.order[turn]
        lanes = (state.active[place] | state.checking) & state.running
        if not lanes:
            continue
        unpack(state, state.rows[place])
        score_row(state, state.rows[place], lanes, scores)
        moved = False
        for lane in range(LANES):
            amounts[lane] = 0
            cost, dual = state.costs[place * LANES + lane], state.cells[place * LANES + lane]
            if not lanes >> lane & 1 or cost == 0:
                lanes &= ~(1 << lane)
                continue
            side = 1 if cost > 0 else -1
            slack = side / (2 * cost)  # what the squared hinge adds to the dual's diagonal
            gradient = side * scores[lane] - 1 + slack * dual
            if dual == 0 and gradient >= 0:
                if gradient > SET_ASIDE:
                    lanes &= ~(1 << lane)
                continue
            state.lowest[lane] = min(state.lowest[lane], gradient)
            state.highest[lane] = max(state.highest[lane], gradient)
            state.cells[place * LANES + lane] = max(
                dual - gradient / (state.squares[place] + slack), 0
            )
            amounts[lane] = side * (state.cells[place * LANES + lane] - dual)
            moved = True
        state.active[place] = lanes
        if moved:
            add_row(state, state.rows[place], amounts)


cdef inline void score "semkern_score"(void* pointer) noexcept nogil:
    cdef State* state = <State*>pointer
    cdef int64_t place
    for place in range(state.size):
        unpack(state, state.rows[place])
        score_row(state, state.rows[place], state.running, state.cells + place * LANES)


cdef object aligned_zeros(int64_t rows, int64_t columns):
    memory = np.zeros(rows * columns + CACHE_LINE // 4, np.float32)
    start = -memory.ctypes.data % CACHE_LINE // 4
    return memory[start:start + rows * columns].reshape(rows, columns)


cdef void* address(array):
    return <void*><size_t>array.ctypes.data


@cython.final
cdef class Descent:
    """Up to LANES problems on the same `rows` of checked `features`.

    `costs` is rows by problems: the penalty for an error, positive for a member of the class and
    negative for the others. `duals`, of the same shape, are where the descent starts. Each
    intercept is drawn toward its value in `baselines`, and the more so the smaller `bias` is.
    """

    cdef State state
    cdef readonly object sparse_weights, dense_weights, costs, duals
    cdef object held  # the arrays that the state points into
    cdef int64_t problems, sweeps, texts
    cdef uint64_t random
    cdef int variant
    cdef float tolerance

    def __cinit__(self, features, rows, costs, duals, baselines, float bias, float tolerance):
        cdef State* state = &self.state
        self.problems, self.tolerance, self.random = costs.shape[1], tolerance, 1
        self.texts = len(features)
        self.variant = _rows.INSTRUCTION_SETS.index(_rows.INSTRUCTION_SET)
        rows = self.checked(rows)
        state.size, state.width = len(rows), features.dense.shape[1]
        state.running = state.checking = (1 << self.problems) - 1
        state.bias = bias
        for lane in range(self.problems):
            state.intercepts[lane] = baselines[lane]

        sparse_weights = aligned_zeros(features.sparse.shape[1], LANES)
        dense_weights = aligned_zeros(LANES + 1, state.width)  # and one row to unpack into
        lane_costs, cells = aligned_zeros(state.size, LANES), aligned_zeros(state.size, LANES)
        lane_costs[:, :self.problems], cells[:, :self.problems] = costs, duals * (costs != 0)
        squares, active = np.empty(state.size, np.float32), np.zeros(state.size, np.uint16)
        order = np.arange(state.size, dtype=np.int32)
        indptr = features.sparse.indptr.astype(np.int64)
        self.held = features, indptr, rows, squares, active, order
        self.sparse_weights = sparse_weights[:, :self.problems]
        self.dense_weights = dense_weights[:self.problems].T
        self.costs, self.duals = lane_costs[:, :self.problems], cells[:, :self.problems]

        state.indptr = <int64_t*>address(indptr)
        state.indices = <int32_t*>address(features.sparse.indices)
        state.data = <float*>address(features.sparse.data)
        state.dense = <int16_t*>address(features.dense)
        state.sparse_weights = <float*>address(sparse_weights)
        state.dense_weights = <float*>address(dense_weights)
        state.unpacked = state.dense_weights + LANES * state.width
        state.rows, state.costs = <int64_t*>address(rows), <float*>address(lane_costs)
        state.cells, state.squares = <float*>address(cells), <float*>address(squares)
        state.active, state.order = <uint16_t*>address(active), <int32_t*>address(order)
        with nogil:
            restore_variants[self.variant](state)

    cdef object checked(self, rows):
        rows = np.ascontiguousarray(rows, np.int64)
        if len(rows) and not 0 <= rows.min() <= rows.max() < self.texts:
            raise IndexError("a row is out of range")
        return rows

    @property
    def intercepts(self):
        return np.array(self.state.intercepts, np.float32)[:self.problems]

    cdef void shuffle(self) noexcept nogil:
        cdef int32_t* order = self.state.order
        cdef int64_t i, j
        for i in range(self.state.size - 1, 0, -1):
            self.random = self.random * 6364136223846793005ULL + 1442695040888963407ULL
            j = (self.random >> 32) * <uint64_t>(i + 1) >> 32
            order[i], order[j] = order[j], order[i]

    def advance(self, int64_t sweeps):
        """Make at most this many sweeps, and say whether every problem is solved.

        As in LIBLINEAR, a problem is solved when the projected gradients of all its rows lie within
        the tolerance of each other.
        """
        cdef State* state = &self.state
        cdef int lane
        cdef uint16_t settled
        with nogil:
            while state.running and sweeps:
                for lane in range(LANES):
                    state.lowest[lane] = state.highest[lane] = 0
                self.shuffle()
                sweep_variants[self.variant](state)
                settled = 0
                for lane in range(LANES):
                    settled |= (state.highest[lane] - state.lowest[lane] <= self.tolerance) << lane
                state.running &= ~(settled & state.checking)
                state.checking = settled
                self.sweeps += 1
                sweeps -= 1
                if self.sweeps == MAX_SWEEPS:
                    state.running = 0
        return not state.running

    def scores(self, rows):
        """Any rows of the features, by problems."""
        cdef State state = self.state
        rows = self.checked(rows)
        cells = aligned_zeros(len(rows), LANES)
        state.rows, state.cells = <int64_t*>address(rows), <float*>address(cells)
        state.size, state.running = len(rows), (1 << self.problems) - 1
        with nogil:
            score_variants[self.variant](&state)
        return cells[:, :self.problems]
