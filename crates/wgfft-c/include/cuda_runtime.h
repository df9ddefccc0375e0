/* cuda_runtime_api.h, with overloads that let C++ pass any `T**` where C needs a cast to `void**`.
 */

#ifndef __CUDA_RUNTIME_H__
#define __CUDA_RUNTIME_H__

/* nvcc includes these for a program, so a program that was written for it may not. */
#include <stdlib.h>
#include <string.h>

#include "cuda_runtime_api.h"
#include "library_types.h"

#ifdef __cplusplus
extern "C++" {

template <class T> inline void **wgfft_untyped(T **pointer) {
    return static_cast<void **>(static_cast<void *>(pointer));
}

template <class T> inline cudaError_t cudaMalloc(T **devPtr, size_t size) {
    return cudaMalloc(wgfft_untyped(devPtr), size);
}

template <class T>
inline cudaError_t cudaMallocPitch(T **devPtr, size_t *pitch, size_t width, size_t height) {
    return cudaMallocPitch(wgfft_untyped(devPtr), pitch, width, height);
}

template <class T>
inline cudaError_t cudaMallocAsync(T **devPtr, size_t size, cudaStream_t stream) {
    return cudaMallocAsync(wgfft_untyped(devPtr), size, stream);
}

template <class T>
inline cudaError_t cudaMallocManaged(T **devPtr, size_t size,
                                     unsigned int flags = cudaMemAttachGlobal) {
    return cudaMallocManaged(wgfft_untyped(devPtr), size, flags);
}

template <class T>
inline cudaError_t cudaMallocHost(T **pHost, size_t size, unsigned int flags = 0) {
    return cudaHostAlloc(wgfft_untyped(pHost), size, flags);
}

template <class T> inline cudaError_t cudaHostAlloc(T **pHost, size_t size, unsigned int flags) {
    return cudaHostAlloc(wgfft_untyped(pHost), size, flags);
}

template <class T>
inline cudaError_t cudaHostGetDevicePointer(T **pDevice, void *pHost, unsigned int flags) {
    return cudaHostGetDevicePointer(wgfft_untyped(pDevice), pHost, flags);
}

inline cudaError_t cudaEventCreate(cudaEvent_t *event, unsigned int flags) {
    return cudaEventCreateWithFlags(event, flags);
}
}
#endif

#endif
