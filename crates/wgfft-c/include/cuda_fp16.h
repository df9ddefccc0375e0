/* IEEE 754 half precision, with conversions and arithmetic on the host.
 *
 * A `half2` is also a complex number, with the real part in `x`. In C++, both types have the
 * arithmetic operators, and a `half` converts to and from `float` implicitly. */

#ifndef __CUDA_FP16_H__
#define __CUDA_FP16_H__

#include <math.h>

#include "vector_types.h"

/* Returns the bits of the nearest half. A tie goes to the even one. */
static inline unsigned short wgfft_half_bits(double value) {
    const int sign = copysign(1.0, value) < 0 ? 0x8000 : 0;
    const double magnitude = fabs(value);
    int exponent = -13; /* Subnormal numbers have the spacing of the smallest normal ones. */
    double steps;
    int whole;
    if (!(magnitude < 65520.0)) {
        return (unsigned short)(magnitude >= 65520.0 ? sign | 0x7c00 : 0x7fff);
    }
    if (magnitude >= ldexp(1.0, -14)) {
        frexp(magnitude, &exponent);
    }
    steps = ldexp(magnitude, 11 - exponent);
    whole = (int)steps;
    whole += (whole & 1) ? steps - whole >= 0.5 : steps - whole > 0.5;
    /* The leading bit of `whole` adds 1 to the exponent's field. */
    return (unsigned short)(sign | (((exponent + 13) << 10) + whole));
}

static inline float wgfft_half_value(unsigned short bits) {
    const int exponent = (bits >> 10) & 31, fraction = bits & 1023;
    const float magnitude = exponent == 31  ? (fraction ? NAN : INFINITY)
                            : exponent == 0 ? ldexpf((float)fraction, -24)
                                            : ldexpf((float)(fraction + 1024), exponent - 25);
    return (bits & 0x8000) ? -magnitude : magnitude;
}

typedef struct {
    unsigned short x;
} __half_raw;

typedef struct WGFFT_ALIGNED(4) {
    unsigned short x, y;
} __half2_raw;

/* The two structures are renamed, so that their C++ methods do not collide with CUDA's. */
#define __half wgfft_half
#define __half2 wgfft_half2

typedef struct wgfft_half {
    unsigned short bits;
#ifdef __cplusplus
    wgfft_half() = default;
    wgfft_half(double value) : bits(wgfft_half_bits(value)) {}
    wgfft_half(__half_raw raw) : bits(raw.x) {}
    operator float() const { return wgfft_half_value(bits); }
    operator __half_raw() const { return __half_raw{bits}; }
    wgfft_half &operator+=(double other) { return *this = widened() + other; }
    wgfft_half &operator-=(double other) { return *this = widened() - other; }
    wgfft_half &operator*=(double other) { return *this = widened() * other; }
    wgfft_half &operator/=(double other) { return *this = widened() / other; }
    wgfft_half &operator++() { return *this += 1; }
    wgfft_half &operator--() { return *this -= 1; }
    wgfft_half operator++(int) {
        const wgfft_half old = *this;
        ++*this;
        return old;
    }
    wgfft_half operator--(int) {
        const wgfft_half old = *this;
        --*this;
        return old;
    }
    wgfft_half operator-() const { return -widened(); }
    double widened() const { return static_cast<double>(wgfft_half_value(bits)); }
#endif
} __half;

typedef struct WGFFT_ALIGNED(4) wgfft_half2 {
    __half x, y;
#ifdef __cplusplus
    wgfft_half2() = default;
    wgfft_half2(__half low, __half high) : x(low), y(high) {}
    wgfft_half2(__half2_raw raw) : x(__half_raw{raw.x}), y(__half_raw{raw.y}) {}
    operator __half2_raw() const { return __half2_raw{x.bits, y.bits}; }
    wgfft_half2 operator-() const { return {-x, -y}; }
#endif
} __half2;

#ifndef CUDA_NO_HALF
typedef __half half;
typedef __half2 half2;
#endif

static inline __half __ushort_as_half(unsigned short bits) {
    __half value;
    value.bits = bits;
    return value;
}

static inline unsigned short __half_as_ushort(__half value) { return value.bits; }
static inline __half __double2half(double value) {
    return __ushort_as_half(wgfft_half_bits(value));
}
static inline __half __float2half(float value) { return __double2half((double)value); }
static inline __half __float2half_rn(float value) { return __float2half(value); }
static inline __half __int2half_rn(int value) { return __double2half(value); }
static inline float __half2float(__half value) { return wgfft_half_value(value.bits); }

static inline __half2 make_half2(__half low, __half high) {
    __half2 pair;
    pair.x = low;
    pair.y = high;
    return pair;
}

static inline __half2 __floats2half2_rn(float low, float high) {
    return make_half2(__float2half(low), __float2half(high));
}

static inline __half2 __halves2half2(__half low, __half high) { return make_half2(low, high); }
static inline __half2 __half2half2(__half both) { return make_half2(both, both); }
static inline __half2 __float2half2_rn(float both) { return __floats2half2_rn(both, both); }
static inline __half2 __float22half2_rn(float2 pair) { return __floats2half2_rn(pair.x, pair.y); }
static inline __half __low2half(__half2 pair) { return pair.x; }
static inline __half __high2half(__half2 pair) { return pair.y; }
static inline float __low2float(__half2 pair) { return __half2float(pair.x); }
static inline float __high2float(__half2 pair) { return __half2float(pair.y); }

static inline float2 __half22float2(__half2 pair) {
    return make_float2(__low2float(pair), __high2float(pair));
}

#ifdef __cplusplus
/* The template takes only two halves. With any other number, a half converts to `float`. */
#define WGFFT_HALF_OPERATORS(name, symbol)                                                         \
    extern "C++" {                                                                                 \
    template <class T, unsigned short __half::* = &T::bits> inline T operator symbol(T a, T b) {   \
        return name(a, b);                                                                         \
    }                                                                                              \
    inline __half2 operator symbol(__half2 a, __half2 b) {                                         \
        return {a.x symbol b.x, a.y symbol b.y};                                                   \
    }                                                                                              \
    inline __half2 &operator symbol##=(__half2 &a, __half2 b) { return a = a symbol b; }           \
    }
#else
#define WGFFT_HALF_OPERATORS(name, symbol)
#endif

/* Defines an operation on halves, and the same on both parts of pairs. */
#define WGFFT_HALF_OPERATION(name, pair_name, symbol)                                              \
    static inline __half name(__half a, __half b) {                                                \
        return __float2half(__half2float(a) symbol __half2float(b));                               \
    }                                                                                              \
    static inline __half2 pair_name(__half2 a, __half2 b) {                                        \
        return make_half2(name(a.x, b.x), name(a.y, b.y));                                         \
    }                                                                                              \
    WGFFT_HALF_OPERATORS(name, symbol)

WGFFT_HALF_OPERATION(__hadd, __hadd2, +)
WGFFT_HALF_OPERATION(__hsub, __hsub2, -)
WGFFT_HALF_OPERATION(__hmul, __hmul2, *)
WGFFT_HALF_OPERATION(__hdiv, __h2div, /)
#undef WGFFT_HALF_OPERATION
#undef WGFFT_HALF_OPERATORS

static inline __half __habs(__half a) { return __float2half(fabsf(__half2float(a))); }
static inline __half __hneg(__half a) { return __float2half(-__half2float(a)); }
static inline int __hisnan(__half a) { return (a.bits & 0x7fff) > 0x7c00; }
static inline int __hlt(__half a, __half b) { return __half2float(a) < __half2float(b); }
static inline int __hle(__half a, __half b) { return __half2float(a) <= __half2float(b); }
static inline int __hgt(__half a, __half b) { return __hlt(b, a); }
static inline int __hge(__half a, __half b) { return __hle(b, a); }
static inline int __heq(__half a, __half b) { return __hle(a, b) && __hle(b, a); }
static inline int __hne(__half a, __half b) { return __hlt(a, b) || __hlt(b, a); }

/* Returns `a * b + addend`, where each pair is a complex number. */
static inline __half2 __hcmadd(__half2 a, __half2 b, __half2 addend) {
    const float2 u = __half22float2(a), v = __half22float2(b), w = __half22float2(addend);
    return __floats2half2_rn(u.x * v.x - u.y * v.y + w.x, u.x * v.y + u.y * v.x + w.y);
}

#endif
