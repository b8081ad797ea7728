"""Dual coordinate descent for linear SVMs with the squared hinge loss (Hsieh et al., 2008).

One `Descent` trains up to LANES one-against-rest problems in the same passes over the rows. The
weights of the sparse features are stored feature by lane, so that one cache line and one vector
instruction serve every lane. Those of the dense features are stored lane by feature, so that a row
pays only for the lanes in which it is near the margin. A problem's result does not depend on its
lane or on its neighbours, so any split among threads gives the same model.

The dense features are 16-bit integers in units of 1 / DENSE_ONE, in whole steps of WIDTH_STEP.
`wide` is the number of floats in a register, which each instruction set compiles as a constant.
"""

cimport cython
from libc.stdint cimport int8_t, int16_t, int32_t, int64_t, uint8_t, uint16_t, uint64_t
from libc.string cimport memcpy, memset

from ..core._registers cimport Register, clear, floats4, floats8, floats16, total_of
from ..core._rows cimport address_of

import numpy as np

from ..core._rows import chosen_variant
from ..core.arrays import aligned_zeros

cdef extern from "_dispatch.h" nogil:
    """
    SEMKERN_VARIANTS_BY_LANES(semkern_restore)
    SEMKERN_VARIANTS_BY_LANES(semkern_sweep)
    SEMKERN_VARIANTS_BY_LANES(semkern_score)
    """
    ctypedef void (*semkern_loop)(void*) noexcept nogil
    const semkern_loop* restore_variants "semkern_restore_variants"
    const semkern_loop* sweep_variants "semkern_sweep_variants"
    const semkern_loop* score_variants "semkern_score_variants"
    void prefetch "semkern_prefetch"(const void*)

cpdef enum:
    LANES = 16
    FEW_LANES = 4  # with no more problems, the sparse weights take a quarter of the cache
    WIDTH_STEP = 64
    DENSE_ONE = 32767

cdef enum:
    AHEAD = 8  # visits
    MAX_SWEEPS = 1000

# A row this far beyond a lane's margin is set aside until the lane checks that it has converged.
cdef float SET_ASIDE = 0.1


cdef struct SolverState:
    # The features.
    const int64_t* indptr
    const int32_t* indices
    const float* data
    const int16_t* dense
    int64_t width
    # The model.
    float* sparse_weights
    int64_t stride  # their lanes
    float* dense_weights
    float intercepts[LANES]
    float baselines[LANES]  # what they are drawn toward
    float bias  # the square of the constant feature that the intercepts are the weights of
    float negligible  # a gradient that is not worth a step
    # The rows at hand, by place. `cells` has LANES values for each: duals, or scores.
    int64_t size
    const int64_t* rows
    float* cells
    const int8_t* sides  # LANES for each too; 0 leaves the row out of that lane
    const float* weights
    float slacks[2][LANES]  # 1 / (2 C): for the others, and for the members
    uint8_t* waiting  # rows that are left out of every lane for now
    float* squares
    uint16_t* active  # a bit for each lane
    int32_t* order
    int32_t* visits  # the places that are active in this sweep
    # One sweep.
    float* unpacked  # the dense features of the current row
    uint16_t running, checking
    float lowest[LANES]
    float highest[LANES]


cdef inline void unpack(SolverState* state, int64_t row) noexcept nogil:
    cdef const int16_t* source = state.dense + row * state.width
    cdef float* target = state.unpacked
    cdef float unit = 1.0 / <float>DENSE_ONE
    cdef int64_t k
    for k in range(state.width):
        target[k] = source[k] * unit


cdef inline float dot(const float* left, const float* right, int64_t width,
                      int wide) noexcept nogil:
    if wide == 16:
        return dot_registers(<const floats16*>left, <const floats16*>right, width)
    if wide == 8:
        return dot_registers(<const floats8*>left, <const floats8*>right, width)
    return dot_registers(<const floats4*>left, <const floats4*>right, width)


cdef inline float dot_registers(const Register* left, const Register* right,
                                int64_t width) noexcept nogil:
    """WIDTH_STEP sums run side by side, and are added up in one order whatever the registers."""
    cdef Register[WIDTH_STEP] sums
    cdef float[LANES] parts
    cdef int64_t block, k, wide = sizeof(Register) // 4
    cdef int64_t step = WIDTH_STEP // wide, quarter = step // 4
    clear[Register](sums, step)
    for block in range(width // WIDTH_STEP):
        for k in range(step):
            sums[k] += left[block * step + k] * right[block * step + k]
    for k in range(quarter):
        (<Register*>parts)[k] = (sums[k] + sums[k + quarter]) + (
            sums[k + 2 * quarter] + sums[k + 3 * quarter]
        )
    return total_of(parts)


cdef inline void add_times(float* target, float factor, const float* source, int64_t width,
                           int wide) noexcept nogil:
    if wide == 16:
        add_registers(<floats16*>target, factor, <const floats16*>source, width)
    elif wide == 8:
        add_registers(<floats8*>target, factor, <const floats8*>source, width)
    else:
        add_registers(<floats4*>target, factor, <const floats4*>source, width)


cdef inline void add_registers(Register* target, float factor, const Register* source,
                               int64_t width) noexcept nogil:
    cdef size_t k
    for k in range(width * sizeof(float) // sizeof(Register)):
        target[k] += factor * source[k]


cdef inline float* weights_of(SolverState* state, int64_t entry) noexcept nogil:
    return state.sparse_weights + state.indices[entry] * state.stride


cdef inline void score_sparse(SolverState* state, int64_t row, float* scores,
                              int wide) noexcept nogil:
    """Every lane's intercept, plus what the row's sparse features add to it."""
    if state.stride == FEW_LANES:
        score_lanes(state, row, scores, FEW_LANES, FEW_LANES)
    else:
        score_lanes(state, row, scores, LANES, wide)


cdef inline void score_lanes(SolverState* state, int64_t row, float* scores, int lanes,
                             int wide) noexcept nogil:
    cdef float[LANES] sums
    cdef int64_t entry
    memcpy(sums, state.intercepts, lanes * sizeof(float))
    for entry in range(state.indptr[row], state.indptr[row + 1]):
        add_times(sums, state.data[entry], weights_of(state, entry), lanes, wide)
    memcpy(scores, sums, lanes * sizeof(float))


cdef inline float score_dense(SolverState* state, int64_t lane, int wide) noexcept nogil:
    return dot(state.unpacked, state.dense_weights + lane * state.width, state.width, wide)


cdef inline void add_sparse(SolverState* state, int64_t row, const float* amounts,
                            int wide) noexcept nogil:
    """Add the row's sparse features to each lane's weights, times that lane's amount."""
    if state.stride == FEW_LANES:
        add_to_lanes(state, row, amounts, FEW_LANES, FEW_LANES)
    else:
        add_to_lanes(state, row, amounts, LANES, wide)


cdef inline void add_to_lanes(SolverState* state, int64_t row, const float* amounts, int lanes,
                              int wide) noexcept nogil:
    cdef const int32_t* indices = state.indices  # in locals, which no store can change
    cdef const float* data = state.data
    cdef float* weights = state.sparse_weights
    cdef float[LANES] steps
    cdef int64_t entry
    memcpy(steps, amounts, lanes * sizeof(float))
    add_times(state.intercepts, state.bias, steps, lanes, wide)
    for entry in range(state.indptr[row], state.indptr[row + 1]):
        add_times(weights + <int64_t>indices[entry] * lanes, data[entry], steps, lanes, wide)


cdef inline void add_dense(SolverState* state, int64_t lane, float amount, int wide) noexcept nogil:
    add_times(state.dense_weights + lane * state.width, amount, state.unpacked, state.width, wide)


cdef inline void restore "semkern_restore"(void* pointer, int wide) noexcept nogil:
    """Find the rows' squared lengths, and the weights that their duals stand for."""
    cdef SolverState* state = <SolverState*>pointer
    cdef float[LANES] amounts
    cdef int64_t place, row, entry, lane
    cdef bint any_dual
    for place in range(state.size):
        row = state.rows[place]
        unpack(state, row)
        state.squares[place] = state.bias + dot(state.unpacked, state.unpacked, state.width, wide)
        for entry in range(state.indptr[row], state.indptr[row + 1]):
            state.squares[place] += state.data[entry] * state.data[entry]
        any_dual = False
        for lane in range(LANES):
            amounts[lane] = state.cells[place * LANES + lane] * state.sides[place * LANES + lane]
            if amounts[lane]:
                add_dense(state, lane, amounts[lane], wide)
                any_dual = True
        if any_dual:
            add_sparse(state, row, amounts, wide)


cdef inline void fetch(SolverState* state, const int32_t* visits) noexcept nogil:
    """A row is reached by a chain of reads. Each link is fetched a few visits before the next."""
    cdef int64_t k, place = visits[AHEAD // 2], row = state.rows[place]
    prefetch(state.rows + visits[AHEAD])
    prefetch(state.indptr + state.rows[visits[AHEAD - 2]])
    prefetch(state.cells + place * LANES)
    prefetch(state.sides + place * LANES)
    for k in range((state.indptr[row + 1] - state.indptr[row]) // 16 + 1):  # a cache line each
        prefetch(state.indices + state.indptr[row] + 16 * k)
        prefetch(state.data + state.indptr[row] + 16 * k)
    row = state.rows[visits[1]]
    for k in range(state.width // 32):
        prefetch(state.dense + row * state.width + 32 * k)
    for k in range(state.indptr[row], state.indptr[row + 1]):
        prefetch(weights_of(state, k))


cdef inline void visit(SolverState* state, int64_t place, int wide) noexcept nogil:
    """One step in each of the row's active lanes. It notes the range of the gradients."""
    cdef float[LANES] scores, amounts
    cdef int[LANES + 1] lanes
    cdef float* duals = state.cells + place * LANES
    cdef const int8_t* sides = state.sides + place * LANES
    cdef float side, slack, dual, gradient, lightness = 1 / state.weights[place]
    cdef uint16_t wanted = (state.active[place] | state.checking) & state.running, active = 0
    cdef int lane, k, count = 0
    cdef bint moved = False
    for lane in range(state.stride):
        lanes[count] = lane
        count += (wanted >> lane & 1) & (sides[lane] != 0)
    memset(amounts, 0, sizeof(amounts))
    unpack(state, state.rows[place])
    score_sparse(state, state.rows[place], scores, wide)
    for k in range(count):
        scores[lanes[k]] += score_dense(state, lanes[k], wide)
    for k in range(count):
        lane = lanes[k]
        side = sides[lane]
        # What the squared hinge adds to the dual's diagonal.
        slack = state.slacks[side > 0][lane] * lightness
        gradient = side * scores[lane] - 1 + slack * duals[lane]
        active |= ((duals[lane] > 0) | (gradient < SET_ASIDE)) << lane
        if (duals[lane] > 0) | (gradient < 0):
            state.lowest[lane] = min(state.lowest[lane], gradient)
            state.highest[lane] = max(state.highest[lane], gradient)
            if max(gradient, -gradient) < state.negligible:
                continue
            dual = max(duals[lane] - gradient / (state.squares[place] + slack), 0)
            amounts[lane], duals[lane], moved = side * (dual - duals[lane]), dual, True
            add_dense(state, lane, amounts[lane], wide)
    state.active[place] = active
    if moved:
        add_sparse(state, state.rows[place], amounts, wide)


cdef inline void sweep "semkern_sweep"(void* pointer, int wide) noexcept nogil:
    cdef SolverState* state = <SolverState*>pointer
    cdef int64_t turn, place, count = 0
    cdef bint is_wanted
    for turn in range(state.size):
        state.visits[count] = place = state.order[turn]
        is_wanted = (state.active[place] | state.checking) & state.running != 0
        count += is_wanted & (not state.waiting[place])
    for turn in range(count):
        fetch(state, state.visits + turn)
        visit(state, state.visits[turn], wide)


cdef inline void score "semkern_score"(void* pointer, int wide) noexcept nogil:
    cdef SolverState* state = <SolverState*>pointer
    cdef int64_t place, lane
    for place in range(state.size):
        unpack(state, state.rows[place])
        score_sparse(state, state.rows[place], state.cells + place * LANES, wide)
        for lane in range(LANES):
            if state.running >> lane & 1:
                state.cells[place * LANES + lane] += score_dense(state, lane, wide)


cdef void move_baselines(SolverState* state, int64_t problems) noexcept nogil:
    """To the best constant score for the rows that take part: their mean side, by cost."""
    cdef double[2][LANES] totals  # of the others' weights, and of the members'
    cdef double others, members, baseline
    cdef float weight
    cdef int64_t place, lane
    memset(totals, 0, sizeof(totals))
    for place in range(state.size):
        weight = 0 if state.waiting[place] else state.weights[place]
        for lane in range(state.stride):
            totals[0][lane] += weight * (state.sides[place * LANES + lane] < 0)
            totals[1][lane] += weight * (state.sides[place * LANES + lane] > 0)
    for lane in range(problems):
        others = totals[0][lane] / state.slacks[0][lane]
        members = totals[1][lane] / state.slacks[1][lane]
        baseline = (members - others) / (members + others + 1e-30)
        state.intercepts[lane] += baseline - state.baselines[lane]
        state.baselines[lane] = baseline


@cython.final
cdef class Descent:
    """Up to LANES problems on the same `rows` of checked `features`.

    `sides` is rows by problems: 1 for a member of the class, -1 for another text, and 0 to leave
    the row out. `duals`, of the same shape, are where the descent starts, and are 0 where the side
    is. Each intercept is drawn toward the best constant score, and the more so the smaller `bias`
    is. The weights are those of the duals until `charge` and `aim` have let it `advance`.
    """

    cdef SolverState state
    cdef readonly object sparse_weights, dense_weights, sides, duals
    cdef readonly object squares  # of the rows' lengths, with the bias
    cdef list held  # the arrays that the state points into
    cdef int64_t problems, sweeps, texts
    cdef uint64_t random
    cdef int variant
    cdef float tolerance

    def __cinit__(self, features, rows, sides, duals, float bias):
        cdef SolverState* state = &self.state
        self.problems, self.texts, self.random = sides.shape[1], len(features), 1
        self.variant = chosen_variant()
        rows = self.checked(rows)
        state.size, state.width, state.bias = len(rows), features.dense.shape[1], bias
        state.stride = FEW_LANES if self.problems <= FEW_LANES else LANES

        sparse_weights = aligned_zeros((features.sparse.shape[1], state.stride))
        dense_weights = aligned_zeros((LANES + 1, state.width))  # and one row to unpack into
        lanes, cells = np.zeros((state.size, LANES), np.int8), aligned_zeros((state.size, LANES))
        lanes[:, :self.problems], cells[:, :self.problems] = sides, duals
        self.sides, self.duals = lanes[:, :self.problems], cells[:, :self.problems]
        self.sparse_weights = sparse_weights[:, :self.problems]
        self.dense_weights = dense_weights[:self.problems].T
        self.squares = np.empty(state.size, np.float32)

        self.held = held = []
        state.indptr = <int64_t*>address_of(features.indptr, np.int64, held)
        state.indices = <int32_t*>address_of(features.sparse.indices, np.int32, held)
        state.data = <float*>address_of(features.sparse.data, np.float32, held)
        state.dense = <int16_t*>address_of(features.dense, np.int16, held)
        state.sparse_weights = <float*>address_of(sparse_weights, np.float32, held)
        state.dense_weights = <float*>address_of(dense_weights, np.float32, held)
        state.unpacked = state.dense_weights + LANES * state.width
        state.rows = <int64_t*>address_of(rows, np.int64, held)
        state.sides = <int8_t*>address_of(lanes, np.int8, held)
        state.cells = <float*>address_of(cells, np.float32, held)
        state.squares = <float*>address_of(self.squares, np.float32, held)
        with nogil:
            restore_variants[self.variant](state)

    def charge(self, weights, member_costs, other_costs):
        """An error costs the row's weight, times the problem's cost for that side. Where that
        is 0, the side must be 0 too."""
        cdef SolverState* state = &self.state
        if len(weights) != state.size:
            raise ValueError("each row needs a weight")
        for lane in range(self.problems):
            state.slacks[0][lane] = 0.5 / <double>other_costs[lane]
            state.slacks[1][lane] = 0.5 / <double>member_costs[lane]
        state.weights = <float*>address_of(weights, np.float32, self.held)
        order, visits = np.arange(state.size), np.zeros(state.size + AHEAD + 1)
        state.order = <int32_t*>address_of(order, np.int32, self.held)
        state.visits = <int32_t*>address_of(visits, np.int32, self.held)
        state.active = <uint16_t*>address_of(np.zeros(state.size), np.uint16, self.held)

    def aim(self, float tolerance, waiting):
        """Go on to this tolerance, without the rows marked as `waiting`. Their duals must be 0."""
        cdef SolverState* state = &self.state
        if not state.order or len(waiting) != state.size:
            raise ValueError("the rows have no costs, or do not fit the marks")
        state.waiting = <uint8_t*>address_of(waiting, bool, self.held)
        state.running = state.checking = (1 << self.problems) - 1
        self.tolerance, state.negligible, self.sweeps = tolerance, tolerance / 10, 0
        with nogil:
            move_baselines(state, self.problems)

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
        cdef SolverState* state = &self.state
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
        cdef SolverState state = self.state
        rows = self.checked(rows)
        cells = aligned_zeros((len(rows), LANES))
        held = []
        state.rows = <int64_t*>address_of(rows, np.int64, held)
        state.cells = <float*>address_of(cells, np.float32, held)
        state.size, state.running = len(rows), (1 << self.problems) - 1
        with nogil:
            score_variants[self.variant](&state)
        return cells[:, :self.problems]
