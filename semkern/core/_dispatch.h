/* Compiles one loop for each instruction set, to be chosen at run time.
 *
 * SEMKERN_VARIANTS(loop) declares `static void loop(void *)`, which a .pyx file then defines, and
 * makes the table `loop_variants`: baseline, AVX2, AVX-512. The first semkern_variants() entries
 * run on this CPU. Off x86 there is only the baseline, which on Arm includes NEON.
 * With SEMKERN_VARIANTS_BY_LANES the loop also gets the floats in a register, as a constant.
 */
typedef void (*semkern_loop)(void *);

#if defined(__GNUC__) && !defined(__clang__)
/* Jamming two entries into one pass turns vector loads into gathers, at half the speed, and
 * memset or memcpy in place of a short loop takes its sums out of the registers. Flattening
 * gives the functions that a loop calls its instruction set. */
#define SEMKERN_LOOP __attribute__((flatten)) \
    __attribute__((optimize("no-loop-unroll-and-jam,no-tree-loop-distribute-patterns"))) static void
#elif defined(__GNUC__)
#define SEMKERN_LOOP __attribute__((flatten)) static void
#else
#define SEMKERN_LOOP static void
#endif

#if defined(__GNUC__)
#define SEMKERN_BODY static inline __attribute__((always_inline)) void
#define semkern_prefetch(address) __builtin_prefetch(address)
#else
#define SEMKERN_BODY static __forceinline void
#define semkern_prefetch(address)
#endif

/* The place of the lowest bit that is set. There must be one. */
static inline int semkern_lowest_bit(unsigned long long bits) {
#if defined(__GNUC__)
    return __builtin_ctzll(bits);
#else
    int place = 0;
    while (!(bits >> place & 1)) place++;
    return place;
#endif
}

/* Registers of floats and of int32, at any address. semkern_field reads one of floats as int32, and
 * gives the same bits of each as a float. Without GCC's or Clang's vectors, a register holds one. */
#if defined(__GNUC__)
#define SEMKERN_LANES(lanes) __attribute__((vector_size(4 * lanes), aligned(1), may_alias))
#define semkern_field(floats, left, right, mask) __builtin_convertvector( \
    (__typeof__((floats) < (floats)))(floats) << (left) >> (right) & (mask), __typeof__(floats))
#else
#define SEMKERN_LANES(lanes)
#define semkern_field(floats, left, right, mask) \
    (float)(*(const int *)&(floats) << (left) >> (right) & (mask))
#endif
typedef float semkern_floats4 SEMKERN_LANES(4);
typedef float semkern_floats8 SEMKERN_LANES(8);
typedef float semkern_floats16 SEMKERN_LANES(16);
typedef int semkern_ints4 SEMKERN_LANES(4);
typedef int semkern_ints8 SEMKERN_LANES(8);
typedef int semkern_ints16 SEMKERN_LANES(16);

/* For each int32 of a register, read as two int16: its dot product with one more such pair.
 * GCC neither finds the one instruction for this, nor inlines its intrinsic into a variant. */
#define SEMKERN_BY_HALVES(ints, pair) \
    (((ints) << 16 >> 16) * (int)(short)(pair) + ((ints) >> 16) * ((pair) >> 16))
#if defined(__GNUC__) && !defined(__clang__) && defined(__x86_64__)
#define semkern_pair_dots(ints, pair) ({ \
    __typeof__((ints) + 0) dots = SEMKERN_BY_HALVES(ints, pair), pairs = (ints) * 0 + (pair); \
    if (sizeof(dots) > 16) __asm__("vpmaddwd %2, %1, %0" : "=v"(dots) : "v"(ints), "v"(pairs)); \
    dots; })
#else
#define semkern_pair_dots SEMKERN_BY_HALVES
#endif

#define SEMKERN_VARIANTS(loop) \
    SEMKERN_BODY loop(void *); \
    SEMKERN_TABLE(loop, (job), (job), (job))
#define SEMKERN_VARIANTS_BY_LANES(loop) \
    SEMKERN_BODY loop(void *, int); \
    SEMKERN_TABLE(loop, (job, 4), (job, 8), (job, 16))

#if defined(__GNUC__) && defined(__x86_64__)
#define SEMKERN_TABLE(loop, baseline, avx2, avx512) \
    SEMKERN_LOOP loop##_0(void *job) { loop baseline; } \
    __attribute__((target("avx2,fma"))) SEMKERN_LOOP loop##_1(void *job) { loop avx2; } \
    __attribute__((target("avx512bw,avx2,fma"))) SEMKERN_LOOP loop##_2(void *job) { loop avx512; } \
    static const semkern_loop loop##_variants[] = {loop##_0, loop##_1, loop##_2};
#define semkern_variants() \
    (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") ? 1 : \
     !__builtin_cpu_supports("avx512bw") ? 2 : 3)
#else
#define SEMKERN_TABLE(loop, baseline, avx2, avx512) \
    SEMKERN_LOOP loop##_0(void *job) { loop baseline; } \
    static const semkern_loop loop##_variants[] = {loop##_0};
#define semkern_variants() 1
#endif
