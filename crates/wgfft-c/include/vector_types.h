/* The vector types in which FFT programs keep complex numbers. */

#ifndef __VECTOR_TYPES_H__
#define __VECTOR_TYPES_H__

#ifdef __CUDACC__
#error "wgfft's headers are for a C or C++ compiler. Do not use them with nvcc."
#endif

/* A function with these qualifiers is compiled for the host. */
#ifndef __host__
#define __host__
#define __device__
#define __forceinline__ inline
#endif

#ifdef _MSC_VER
#define WGFFT_ALIGNED(bytes) __declspec(align(bytes))
#else
#define WGFFT_ALIGNED(bytes) __attribute__((aligned(bytes)))
#define __global__ _Pragma("GCC error \"wgfft cannot compile CUDA kernels: see docs/c.md\"")
#endif

typedef struct WGFFT_ALIGNED(8) float2 {
    float x, y;
} float2;

typedef struct WGFFT_ALIGNED(16) double2 {
    double x, y;
} double2;

static inline float2 make_float2(float x, float y) {
    float2 vector = {x, y};
    return vector;
}

static inline double2 make_double2(double x, double y) {
    double2 vector = {x, y};
    return vector;
}

#endif
