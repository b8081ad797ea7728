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

/* Of eight bytes that were read as one number: the first whose top bit is set, or 8. */
static inline int semkern_first_marked_byte(unsigned long long marks) {
#if defined(__GNUC__) && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
    return (__builtin_ctzll(marks >> 7 | 1ULL << 63) + 1) >> 3;
#else
    int byte = 0;
    while (byte < 8 && !((unsigned char *)&marks)[byte]) byte++;
    return byte;
#endif
}

/* A register of floats, at any address. semkern_field reads a register of int32 instead, and
 * gives the same bits of each as a float. Without GCC's or Clang's vectors, a register holds one. */
#if defined(__GNUC__)
#define SEMKERN_FLOATS(name, lanes) \
    typedef float name __attribute__((vector_size(4 * lanes), aligned(1), may_alias));
#define semkern_field(floats, left, right, mask) __builtin_convertvector( \
    (__typeof__((floats) < (floats)))(floats) << (left) >> (right) & (mask), __typeof__(floats))
#else
#define SEMKERN_FLOATS(name, lanes) typedef float name;
#define semkern_field(floats, left, right, mask) \
    (float)(*(const int *)&(floats) << (left) >> (right) & (mask))
#endif
SEMKERN_FLOATS(semkern_floats4, 4)
SEMKERN_FLOATS(semkern_floats8, 8)
SEMKERN_FLOATS(semkern_floats16, 16)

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
    __attribute__((target("avx512f,avx2,fma"))) SEMKERN_LOOP loop##_2(void *job) { loop avx512; } \
    static const semkern_loop loop##_variants[] = {loop##_0, loop##_1, loop##_2};
#define semkern_variants() \
    (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") ? 1 : \
     !__builtin_cpu_supports("avx512f") ? 2 : 3)
#else
#define SEMKERN_TABLE(loop, baseline, avx2, avx512) \
    SEMKERN_LOOP loop##_0(void *job) { loop baseline; } \
    static const semkern_loop loop##_variants[] = {loop##_0};
#define semkern_variants() 1
#endif
