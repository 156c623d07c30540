/* A vector type, and the few operations on it that C has no operator for.
   The build sets REAL_BITS (32 or 64) and the instruction set. */
#pragma once
#include <stdint.h>
#include <string.h>

#if REAL_BITS == 32
typedef float real;
typedef uint32_t real_bits;
typedef int32_t real_whole;
#define MANTISSA_BITS 23
#define INTRINSIC(prefix, name) prefix##_##name##_ps
#else
typedef double real;
typedef uint64_t real_bits;
typedef int64_t real_whole;
#define MANTISSA_BITS 52
#define INTRINSIC(prefix, name) prefix##_##name##_pd
#endif

#if defined(VECTOR_BYTES) /* Given by hand: any width runs, slowly, on any CPU. */
#elif defined(__AVX512F__)
#define VECTOR_BYTES 64
#define NATIVE(name) INTRINSIC(_mm512, name)
#elif defined(__AVX2__)
#define VECTOR_BYTES 32
#define NATIVE(name) INTRINSIC(_mm256, name)
#elif defined(__SSE2__)
#define VECTOR_BYTES 16
#define NATIVE(name) INTRINSIC(_mm, name)
#else
#define VECTOR_BYTES 16
#endif

#ifdef __clang__
#define __builtin_shuffle __builtin_shufflevector
/* Unlike GCC, it does not copy a function for each constant argument, which the loops rely on. */
#undef CYTHON_INLINE
#define CYTHON_INLINE inline __attribute__((always_inline))
#endif

#define LANES (VECTOR_BYTES * 8 / REAL_BITS)

typedef real vreal __attribute__((vector_size(VECTOR_BYTES)));
typedef real_bits vbits __attribute__((vector_size(VECTOR_BYTES)));
typedef real_whole vwhole __attribute__((vector_size(VECTOR_BYTES)));

static inline vreal load(const real *from) { vreal v; memcpy(&v, from, sizeof v); return v; }
static inline void store(real *to, vreal v) { memcpy(to, &v, sizeof v); }
static inline vreal splat(real x) { return x - (vreal){0}; }
static inline real first_lane(vreal v) { return v[0]; }

static inline vwhole lane_numbers(void) {
    static const real_whole numbers[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    vwhole v;
    memcpy(&v, numbers, sizeof v);
    return v;
}

/* Swaps the lanes whose numbers differ in just that bit. */
static CYTHON_INLINE vreal exchange(vreal v, int bit) {
    return __builtin_shuffle(v, lane_numbers() ^ bit);
}

static inline vreal blend(vbits mask, vreal yes, vreal no) {
    return (vreal)(((vbits)yes & mask) | ((vbits)no & ~mask));
}

/* `yes` in the lanes whose numbers have that bit, and `no` in the others. */
static inline vreal if_lane_has(int bit, vreal yes, vreal no) {
    return blend((vbits)((lane_numbers() & bit) != 0), yes, no);
}

/* a > b ? yes : no, lane by lane. */
static inline vreal if_greater(vreal a, vreal b, vreal yes, vreal no) {
    return blend((vbits)(a > b), yes, no);
}

/* Both give b where a is NaN. */
#ifdef NATIVE
#include <immintrin.h>
static inline vreal vmax(vreal a, vreal b) { return NATIVE(max)(a, b); }
static inline vreal vmin(vreal a, vreal b) { return NATIVE(min)(a, b); }
#else
static inline vreal vmax(vreal a, vreal b) { return if_greater(a, b, a, b); }
static inline vreal vmin(vreal a, vreal b) { return if_greater(b, a, a, b); }
#endif

/* x times 2**n, where the low bits of `rounded` hold the integer n. */
static inline vreal scale_by_power_of_two(vreal x, vreal rounded) {
    return (vreal)((vbits)x + ((vbits)rounded << MANTISSA_BITS));
}

static inline vwhole whole_zeros(void) { return (vwhole){0}; }
static inline vreal to_reals(vwhole v) { return __builtin_convertvector(v, vreal); }

/* Reads each 32 bits as two int16, and adds both their products to the sum in that place. */
#if defined(NATIVE) && defined(__AVX512VNNI__)
#define ADD_PAIRS(sums, a, b) (vwhole)_mm512_dpwssd_epi32((__m512i)sums, (__m512i)a, (__m512i)b)
#elif defined(NATIVE) && VECTOR_BYTES == 32
#define ADD_PAIRS(sums, a, b) sums + (vwhole)_mm256_madd_epi16((__m256i)a, (__m256i)b)
#elif defined(NATIVE) && VECTOR_BYTES == 16
#define ADD_PAIRS(sums, a, b) sums + (vwhole)_mm_madd_epi16((__m128i)a, (__m128i)b)
#endif
#ifdef ADD_PAIRS
#define PAIRS_ARE_FAST 1
#else
#define PAIRS_ARE_FAST 0
#define LOW_HALF(v) ((vwhole)((vbits)v << 16) >> 16)
#define ADD_PAIRS(sums, a, b) sums + (a >> 16) * (b >> 16) + LOW_HALF(a) * LOW_HALF(b)
#endif

static inline vwhole add_pair_products(vwhole sums, const real *pair, vreal pairs) {
    real_whole bits;
    memcpy(&bits, pair, sizeof bits);
    vwhole a = bits + (vwhole){0}, b = (vwhole)pairs;
    return ADD_PAIRS(sums, a, b);
}
