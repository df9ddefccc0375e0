/* cudaGetDeviceProperties, which is a part of cuda_runtime_api.h. It is defined here so that the
 * layout of cudaDeviceProp is not a part of the library's binary interface. */

cudaError_t wgfft_deviceNameAndMemory(char *name, size_t *bytes, int device);

static inline int wgfft_attribute(cudaDeviceAttr attribute, int device) {
    int value = 0;
    cudaDeviceGetAttribute(&value, attribute, device);
    return value;
}

static inline cudaError_t cudaGetDeviceProperties(cudaDeviceProp *prop, int device) {
    size_t bytes = 0;
    const cudaError_t error = wgfft_deviceNameAndMemory(prop ? prop->name : NULL, &bytes, device);
    if (error != cudaSuccess || !prop) {
        return error;
    }
    prop->totalGlobalMem = bytes;
    prop->major = wgfft_attribute(cudaDevAttrComputeCapabilityMajor, device);
    prop->minor = wgfft_attribute(cudaDevAttrComputeCapabilityMinor, device);
    prop->maxThreadsPerBlock = wgfft_attribute(cudaDevAttrMaxThreadsPerBlock, device);
    prop->maxThreadsDim[0] = wgfft_attribute(cudaDevAttrMaxBlockDimX, device);
    prop->maxThreadsDim[1] = wgfft_attribute(cudaDevAttrMaxBlockDimY, device);
    prop->maxThreadsDim[2] = wgfft_attribute(cudaDevAttrMaxBlockDimZ, device);
    prop->maxGridSize[0] = wgfft_attribute(cudaDevAttrMaxGridDimX, device);
    prop->maxGridSize[1] = wgfft_attribute(cudaDevAttrMaxGridDimY, device);
    prop->maxGridSize[2] = wgfft_attribute(cudaDevAttrMaxGridDimZ, device);
    prop->sharedMemPerBlock = (size_t)wgfft_attribute(cudaDevAttrMaxSharedMemoryPerBlock, device);
    prop->totalConstMem = (size_t)wgfft_attribute(cudaDevAttrTotalConstantMemory, device);
    prop->warpSize = wgfft_attribute(cudaDevAttrWarpSize, device);
    prop->memPitch = (size_t)wgfft_attribute(cudaDevAttrMaxPitch, device);
    prop->regsPerBlock = wgfft_attribute(cudaDevAttrMaxRegistersPerBlock, device);
    prop->clockRate = wgfft_attribute(cudaDevAttrClockRate, device);
    prop->textureAlignment = (size_t)wgfft_attribute(cudaDevAttrTextureAlignment, device);
    prop->deviceOverlap = wgfft_attribute(cudaDevAttrGpuOverlap, device);
    prop->multiProcessorCount = wgfft_attribute(cudaDevAttrMultiProcessorCount, device);
    prop->kernelExecTimeoutEnabled = wgfft_attribute(cudaDevAttrKernelExecTimeout, device);
    prop->integrated = wgfft_attribute(cudaDevAttrIntegrated, device);
    prop->canMapHostMemory = wgfft_attribute(cudaDevAttrCanMapHostMemory, device);
    prop->computeMode = wgfft_attribute(cudaDevAttrComputeMode, device);
    prop->concurrentKernels = wgfft_attribute(cudaDevAttrConcurrentKernels, device);
    prop->ECCEnabled = wgfft_attribute(cudaDevAttrEccEnabled, device);
    prop->pciBusID = wgfft_attribute(cudaDevAttrPciBusId, device);
    prop->pciDeviceID = wgfft_attribute(cudaDevAttrPciDeviceId, device);
    prop->tccDriver = wgfft_attribute(cudaDevAttrTccDriver, device);
    prop->memoryClockRate = wgfft_attribute(cudaDevAttrMemoryClockRate, device);
    prop->memoryBusWidth = wgfft_attribute(cudaDevAttrGlobalMemoryBusWidth, device);
    prop->l2CacheSize = wgfft_attribute(cudaDevAttrL2CacheSize, device);
    prop->maxThreadsPerMultiProcessor =
        wgfft_attribute(cudaDevAttrMaxThreadsPerMultiProcessor, device);
    prop->asyncEngineCount = wgfft_attribute(cudaDevAttrAsyncEngineCount, device);
    prop->unifiedAddressing = wgfft_attribute(cudaDevAttrUnifiedAddressing, device);
    prop->pciDomainID = wgfft_attribute(cudaDevAttrPciDomainId, device);
    prop->texturePitchAlignment = (size_t)wgfft_attribute(cudaDevAttrTexturePitchAlignment, device);
    prop->streamPrioritiesSupported = wgfft_attribute(cudaDevAttrStreamPrioritiesSupported, device);
    prop->sharedMemPerMultiprocessor =
        (size_t)wgfft_attribute(cudaDevAttrMaxSharedMemoryPerMultiprocessor, device);
    prop->regsPerMultiprocessor = wgfft_attribute(cudaDevAttrMaxRegistersPerMultiprocessor, device);
    prop->managedMemory = wgfft_attribute(cudaDevAttrManagedMemory, device);
    prop->isMultiGpuBoard = wgfft_attribute(cudaDevAttrIsMultiGpuBoard, device);
    prop->pageableMemoryAccess = wgfft_attribute(cudaDevAttrPageableMemoryAccess, device);
    prop->concurrentManagedAccess = wgfft_attribute(cudaDevAttrConcurrentManagedAccess, device);
    prop->sharedMemPerBlockOptin =
        (size_t)wgfft_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin, device);
    prop->hostRegisterSupported = wgfft_attribute(cudaDevAttrHostRegisterSupported, device);
    prop->memoryPoolsSupported = wgfft_attribute(cudaDevAttrMemoryPoolsSupported, device);
    return cudaSuccess;
}
