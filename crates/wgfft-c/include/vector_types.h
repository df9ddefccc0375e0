/* The vector types, in which FFT programs keep complex numbers and shapes. */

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

#define __align__(bytes) WGFFT_ALIGNED(bytes)

/* Defines the vectors of 2, 3 and 4 elements, such as float2, and their functions, such as
 * make_float2. */
#define WGFFT_VECTORS(name, Element, alignment_of_2, alignment_of_4)                               \
    typedef struct WGFFT_ALIGNED(alignment_of_2) name##2 {                                         \
        Element x, y;                                                                              \
    }                                                                                              \
    name##2;                                                                                       \
    typedef struct name##3 {                                                                       \
        Element x, y, z;                                                                           \
    }                                                                                              \
    name##3;                                                                                       \
    typedef struct WGFFT_ALIGNED(alignment_of_4) name##4 {                                         \
        Element x, y, z, w;                                                                        \
    }                                                                                              \
    name##4;                                                                                       \
    static inline name##2 make_##name##2(Element x, Element y) {                                   \
        name##2 vector = {x, y};                                                                   \
        return vector;                                                                             \
    }                                                                                              \
    static inline name##3 make_##name##3(Element x, Element y, Element z) {                        \
        name##3 vector = {x, y, z};                                                                \
        return vector;                                                                             \
    }                                                                                              \
    static inline name##4 make_##name##4(Element x, Element y, Element z, Element w) {             \
        name##4 vector = {x, y, z, w};                                                             \
        return vector;                                                                             \
    }

WGFFT_VECTORS(char, signed char, 2, 4)
WGFFT_VECTORS(uchar, unsigned char, 2, 4)
WGFFT_VECTORS(short, short, 4, 8)
WGFFT_VECTORS(ushort, unsigned short, 4, 8)
WGFFT_VECTORS(int, int, 8, 16)
WGFFT_VECTORS(uint, unsigned int, 8, 16)
WGFFT_VECTORS(float, float, 8, 16)
WGFFT_VECTORS(double, double, 16, 16)
#undef WGFFT_VECTORS

typedef struct dim3 {
    unsigned int x, y, z;
#ifdef __cplusplus
    constexpr dim3(unsigned int width = 1, unsigned int height = 1, unsigned int depth = 1)
        : x(width), y(height), z(depth) {}
#endif
} dim3;

#endif
