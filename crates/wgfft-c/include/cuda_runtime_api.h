/* The part of the CUDA runtime that programs use around their FFTs.
 *
 * Each function behaves as in CUDA, unless a comment here or docs/c.md says otherwise. */

#ifndef __CUDA_RUNTIME_API_H__
#define __CUDA_RUNTIME_API_H__

#include "driver_types.h"
#include "wgfft_symbols.h"

#define CUDART_VERSION 13000
#define CUDARTAPI

#ifdef __cplusplus
#define WGFFT_DEFAULT(value) = value
extern "C" {
#else
#define WGFFT_DEFAULT(value)
#endif

/* Errors and versions. wgfftGetLastErrorMessage in wgfft.h gives an error's cause. */

cudaError_t cudaGetLastError(void);
cudaError_t cudaPeekAtLastError(void);
const char *cudaGetErrorName(cudaError_t error);
const char *cudaGetErrorString(cudaError_t error);
cudaError_t cudaRuntimeGetVersion(int *version);
cudaError_t cudaDriverGetVersion(int *version);

/* Devices */

cudaError_t cudaGetDeviceCount(int *count);
cudaError_t cudaGetDevice(int *device);
cudaError_t cudaSetDevice(int device);
cudaError_t cudaGetDeviceFlags(unsigned int *flags);
cudaError_t cudaSetDeviceFlags(unsigned int flags);
cudaError_t cudaDeviceGetAttribute(int *value, cudaDeviceAttr attr, int device);
cudaError_t cudaDeviceSynchronize(void);
cudaError_t cudaDeviceReset(void);

/* This always chooses device 0, which is the best. */
cudaError_t cudaChooseDevice(int *device, const cudaDeviceProp *prop);

/* No device can access another's memory, so enabling that returns cudaErrorNotSupported. */
cudaError_t cudaDeviceCanAccessPeer(int *canAccessPeer, int device, int peerDevice);
cudaError_t cudaDeviceEnablePeerAccess(int peerDevice, unsigned int flags);

/* Both numbers are estimates. `freeBytes` counts only this process's allocations as used. */
cudaError_t cudaMemGetInfo(size_t *freeBytes, size_t *totalBytes);

#include "wgfft_device_properties.h"

/* Device memory */

cudaError_t cudaMalloc(void **devPtr, size_t size);
cudaError_t cudaMallocPitch(void **devPtr, size_t *pitch, size_t width, size_t height);
cudaError_t cudaMallocAsync(void **devPtr, size_t size, cudaStream_t stream);
cudaError_t cudaFree(void *devPtr);
cudaError_t cudaFreeAsync(void *devPtr, cudaStream_t stream);
cudaError_t cudaPointerGetAttributes(cudaPointerAttributes *attributes, const void *ptr);

/* Host memory. All of it is mapped, and the device uses the same addresses as the host. */

cudaError_t cudaMallocHost(void **pHost, size_t size);
cudaError_t cudaHostAlloc(void **pHost, size_t size, unsigned int flags);
cudaError_t cudaFreeHost(void *ptr);
cudaError_t cudaHostRegister(void *ptr, size_t size, unsigned int flags);
cudaError_t cudaHostUnregister(void *ptr);
cudaError_t cudaHostGetDevicePointer(void **pDevice, void *pHost, unsigned int flags);
cudaError_t cudaHostGetFlags(unsigned int *pFlags, void *pHost);

/* Managed memory. It stays in the host's memory, so hints about its placement only check their
 * range. The two inline functions accept the arguments of any version of CUDA. */

cudaError_t cudaMallocManaged(void **devPtr, size_t size,
                              unsigned int flags WGFFT_DEFAULT(cudaMemAttachGlobal));
cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, void *devPtr,
                                     size_t length WGFFT_DEFAULT(0),
                                     unsigned int flags WGFFT_DEFAULT(cudaMemAttachSingle));
cudaError_t wgfft_checkManagedRange(const void *devPtr, size_t count);

static inline cudaError_t cudaMemPrefetchAsync(const void *devPtr, size_t count, ...) {
    return wgfft_checkManagedRange(devPtr, count);
}

static inline cudaError_t cudaMemAdvise(const void *devPtr, size_t count, ...) {
    return wgfft_checkManagedRange(devPtr, count);
}

/* Copies and fills */

cudaError_t cudaMemcpy(void *dst, const void *src, size_t count, cudaMemcpyKind kind);
cudaError_t cudaMemcpyAsync(void *dst, const void *src, size_t count, cudaMemcpyKind kind,
                            cudaStream_t stream WGFFT_DEFAULT(NULL));
cudaError_t cudaMemcpy2D(void *dst, size_t dpitch, const void *src, size_t spitch, size_t width,
                         size_t height, cudaMemcpyKind kind);
cudaError_t cudaMemcpy2DAsync(void *dst, size_t dpitch, const void *src, size_t spitch,
                              size_t width, size_t height, cudaMemcpyKind kind,
                              cudaStream_t stream WGFFT_DEFAULT(NULL));
cudaError_t cudaMemcpyPeer(void *dst, int dstDevice, const void *src, int srcDevice, size_t count);
cudaError_t cudaMemset(void *devPtr, int value, size_t count);
cudaError_t cudaMemsetAsync(void *devPtr, int value, size_t count,
                            cudaStream_t stream WGFFT_DEFAULT(NULL));
cudaError_t cudaMemset2D(void *devPtr, size_t pitch, int value, size_t width, size_t height);
cudaError_t cudaMemset2DAsync(void *devPtr, size_t pitch, int value, size_t width, size_t height,
                              cudaStream_t stream WGFFT_DEFAULT(NULL));

/* Streams. A device runs the work of all its streams in the order of the calls. */

cudaError_t cudaStreamCreate(cudaStream_t *pStream);
cudaError_t cudaStreamCreateWithFlags(cudaStream_t *pStream, unsigned int flags);
cudaError_t cudaStreamCreateWithPriority(cudaStream_t *pStream, unsigned int flags, int priority);
cudaError_t cudaDeviceGetStreamPriorityRange(int *leastPriority, int *greatestPriority);
cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned int *flags);
cudaError_t cudaStreamGetPriority(cudaStream_t stream, int *priority);
cudaError_t cudaStreamDestroy(cudaStream_t stream);
cudaError_t cudaStreamSynchronize(cudaStream_t stream);
cudaError_t cudaStreamQuery(cudaStream_t stream);
cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event,
                                unsigned int flags WGFFT_DEFAULT(0));

/* Events */

cudaError_t cudaEventCreate(cudaEvent_t *event);
cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned int flags);
cudaError_t cudaEventDestroy(cudaEvent_t event);
cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream WGFFT_DEFAULT(NULL));
cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream WGFFT_DEFAULT(NULL),
                                     unsigned int flags WGFFT_DEFAULT(0));
cudaError_t cudaEventSynchronize(cudaEvent_t event);
cudaError_t cudaEventQuery(cudaEvent_t event);
cudaError_t cudaEventElapsedTime(float *ms, cudaEvent_t start, cudaEvent_t end);

#ifdef __cplusplus
}
#endif
#undef WGFFT_DEFAULT

#endif
