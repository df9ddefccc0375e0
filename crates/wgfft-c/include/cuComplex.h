/* Complex numbers, and arithmetic on them on the host. A name that ends in f is for f32. */

#ifndef CU_COMPLEX_H_
#define CU_COMPLEX_H_

#include <math.h>

#include "vector_types.h"

typedef float2 cuFloatComplex;
typedef float2 cuComplex;
typedef double2 cuDoubleComplex;

/* Defines the functions of one precision. `f` is the suffix of their names. */
#define WGFFT_COMPLEX_FUNCTIONS(Complex, Real, make, f)                                            \
    static inline Complex make(Real real, Real imaginary) {                                        \
        Complex z = {real, imaginary};                                                             \
        return z;                                                                                  \
    }                                                                                              \
    static inline Real cuCreal##f(Complex z) { return z.x; }                                       \
    static inline Real cuCimag##f(Complex z) { return z.y; }                                       \
    static inline Real cuCabs##f(Complex z) { return hypot##f(z.x, z.y); }                         \
    static inline Complex cuConj##f(Complex z) { return make(z.x, -z.y); }                         \
    static inline Complex cuCadd##f(Complex a, Complex b) { return make(a.x + b.x, a.y + b.y); }   \
    static inline Complex cuCsub##f(Complex a, Complex b) { return make(a.x - b.x, a.y - b.y); }   \
    static inline Complex cuCmul##f(Complex a, Complex b) {                                        \
        return make(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);                                 \
    }                                                                                              \
    static inline Complex cuCfma##f(Complex a, Complex b, Complex addend) {                        \
        return cuCadd##f(cuCmul##f(a, b), addend);                                                 \
    }                                                                                              \
    /* This divides by the magnitude twice, because its square could overflow. */                  \
    static inline Complex cuCdiv##f(Complex a, Complex b) {                                        \
        Real magnitude = cuCabs##f(b);                                                             \
        Complex rotated = cuCmul##f(a, make(b.x / magnitude, -b.y / magnitude));                   \
        return make(rotated.x / magnitude, rotated.y / magnitude);                                 \
    }

WGFFT_COMPLEX_FUNCTIONS(cuFloatComplex, float, make_cuFloatComplex, f)
WGFFT_COMPLEX_FUNCTIONS(cuDoubleComplex, double, make_cuDoubleComplex, )
#undef WGFFT_COMPLEX_FUNCTIONS

static inline cuComplex make_cuComplex(float real, float imaginary) {
    return make_cuFloatComplex(real, imaginary);
}

static inline cuDoubleComplex cuComplexFloatToDouble(cuFloatComplex z) {
    return make_cuDoubleComplex((double)z.x, (double)z.y);
}

static inline cuFloatComplex cuComplexDoubleToFloat(cuDoubleComplex z) {
    return make_cuFloatComplex((float)z.x, (float)z.y);
}

#endif
