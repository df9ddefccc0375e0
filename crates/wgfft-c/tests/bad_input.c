/* Tests that a mistake returns cuFFT's or CUDA's code, and changes no memory. */

#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

#include "harness.h"

enum {
    N = 16,
    BYTES = N * sizeof(cufftComplex)
};

TEST(bad_arguments_make_no_plan) {
    cufftHandle plan = 12345;
    int n[] = {4, 4, 4, 4}, negative[] = {4, -4}, huge[] = {INT_MAX, INT_MAX, INT_MAX};
    size_t size;
    RETURNS(CUFFT_INVALID_SIZE, cufftPlan1d(&plan, 0, CUFFT_C2C, 1));
    EXPECT(plan == 0);
    RETURNS(CUFFT_INVALID_SIZE, cufftPlan1d(&plan, 4, CUFFT_C2C, 0));
    RETURNS(CUFFT_INVALID_SIZE, cufftPlan2d(&plan, 4, -1, CUFFT_C2C));
    RETURNS(CUFFT_INVALID_TYPE, cufftPlan1d(&plan, 4, (cufftType)1, 1));
    RETURNS(CUFFT_INVALID_VALUE, cufftPlan1d(NULL, 4, CUFFT_C2C, 1));
    RETURNS(CUFFT_INVALID_VALUE, cufftEstimate1d(4, CUFFT_C2C, 1, NULL));
    RETURNS(CUFFT_INVALID_VALUE, cufftPlanMany(&plan, 0, n, NULL, 1, 0, NULL, 1, 0, CUFFT_C2C, 1));
    RETURNS(CUFFT_INVALID_VALUE, cufftPlanMany(&plan, 4, n, NULL, 1, 0, NULL, 1, 0, CUFFT_C2C, 1));
    RETURNS(CUFFT_INVALID_VALUE,
            cufftPlanMany(&plan, 1, NULL, NULL, 1, 0, NULL, 1, 0, CUFFT_C2C, 1));
    RETURNS(CUFFT_INVALID_VALUE, cufftPlanMany(&plan, 1, n, n, 1, 4, NULL, 1, 4, CUFFT_C2C, 1));
    RETURNS(CUFFT_INVALID_VALUE, cufftPlanMany(&plan, 1, n, n, 0, 4, n, 1, 4, CUFFT_C2C, 2));
    RETURNS(CUFFT_INVALID_VALUE, cufftPlanMany(&plan, 1, n, n, 1, 4, n, 1, -4, CUFFT_C2C, 2));
    RETURNS(CUFFT_INVALID_VALUE,
            cufftPlanMany(&plan, 2, n, n, 1, 16, negative, 1, 16, CUFFT_C2C, 2));
    RETURNS(CUFFT_INVALID_VALUE, cufftPlanMany(&plan, 1, n, n, 1, 4, n, 1, 2, CUFFT_C2C, 2));
    MENTIONS("output");
    EXPECT(cufftPlanMany(&plan, 3, huge, NULL, 1, 0, NULL, 1, 0, CUFFT_R2C, INT_MAX) !=
           CUFFT_SUCCESS);
    EXPECT(!strstr(wgfftGetLastErrorMessage(), "bug"));

    long long wide[] = {4, 4}, vast[] = {LLONG_MAX, LLONG_MAX};
    OK(cufftCreate(&plan));
    RETURNS(CUFFT_INVALID_TYPE, cufftXtMakePlanMany(plan, 1, wide, NULL, 1, 1, CUDA_C_16F, NULL, 1,
                                                    1, CUDA_C_32F, 1, &size, CUDA_C_32F));
    RETURNS(CUFFT_INVALID_TYPE, cufftXtMakePlanMany(plan, 1, wide, NULL, 1, 1, CUDA_R_32F, NULL, 1,
                                                    1, CUDA_R_32F, 1, &size, CUDA_R_32F));
    RETURNS(CUFFT_NOT_SUPPORTED, cufftXtMakePlanMany(plan, 1, wide, NULL, 1, 1, CUDA_C_16BF, NULL,
                                                     1, 1, CUDA_C_16BF, 1, &size, CUDA_C_16BF));
    for (int place = 0; place < 5; place++) {
        const long long stride = place == 2 ? LLONG_MAX : 1, distance = place == 3 ? LLONG_MAX : 16;
        long long *lengths = place == 0 ? vast : wide, *embed = place == 1 ? vast : wide;
        EXPECT(cufftMakePlanMany64(plan, 2, lengths, embed, stride, distance, wide, 1, 16,
                                   CUFFT_C2C, place == 4 ? LLONG_MAX : 2, &size) != CUFFT_SUCCESS);
        EXPECT(!strstr(wgfftGetLastErrorMessage(), "bug"));
    }
    OK(cufftDestroy(plan));
}

TEST(a_stale_or_unmade_plan_is_refused) {
    cufftHandle plan, next;
    size_t size;
    cufftComplex *data = allocate(DEVICE, BYTES);
    OK(cufftCreate(&plan));
    RETURNS(CUFFT_INVALID_PLAN, cufftExecC2C(plan, data, data, CUFFT_FORWARD));
    RETURNS(CUFFT_INVALID_PLAN, cufftGetSize(plan, &size));
    OK(cufftMakePlan1d(plan, N, CUFFT_C2C, 1, &size));
    RETURNS(CUFFT_INVALID_PLAN, cufftMakePlan1d(plan, N, CUFFT_C2C, 1, &size));
    OK(cufftDestroy(plan));
    OK(cufftPlan1d(&next, N, CUFFT_C2C, 1));
    const cufftHandle stale[] = {plan, 0, CUFFT_PLAN_NULL, INT_MAX};
    for (int i = 0; i < COUNT(stale); i++) {
        RETURNS(CUFFT_INVALID_PLAN, cufftExecC2C(stale[i], data, data, CUFFT_FORWARD));
        RETURNS(CUFFT_INVALID_PLAN, cufftSetStream(stale[i], 0));
        RETURNS(CUFFT_INVALID_PLAN, cufftGetSize1d(stale[i], N, CUFFT_C2C, 1, &size));
        RETURNS(CUFFT_INVALID_PLAN, cufftDestroy(stale[i]));
    }
    OK(cufftDestroy(next));
    OK(cudaFree(data));
}

TEST(a_bad_pointer_changes_nothing) {
    char pattern[BYTES], pageable[BYTES] = {0}, zeros[BYTES] = {0};
    fill_with_bytes(pattern, BYTES);
    char *freed = allocate(DEVICE, BYTES), *freed_on_host = allocate(PINNED, BYTES);
    OK(cudaFree(freed));
    OK(cudaFreeHost(freed_on_host));
    char *good = upload(pattern, BYTES), *other = upload(pattern, BYTES);
    cufftHandle plan;
    OK(cufftPlan1d(&plan, N, CUFFT_C2C, 1));

    void *bad[] = {
        NULL,      freed,         freed_on_host, (void *)0x1230, (void *)(UINTPTR_MAX - 7),
        other + 8, other + BYTES, other - 8,     pageable};
    for (int i = 0; i < COUNT(bad); i++) {
        RETURNS(CUFFT_INVALID_VALUE, cufftXtExec(plan, bad[i], good, CUFFT_FORWARD));
        MENTIONS("idata");
        RETURNS(CUFFT_INVALID_VALUE, cufftXtExec(plan, good, bad[i], CUFFT_FORWARD));
        MENTIONS("odata");
        RETURNS(cudaErrorInvalidValue, cudaMemset(bad[i], 1, BYTES));
        RETURNS(cudaErrorInvalidValue, cudaMemcpy(bad[i], zeros, BYTES, cudaMemcpyHostToDevice));
        RETURNS(cudaErrorInvalidValue, cudaMemcpy(good, bad[i], BYTES, cudaMemcpyDeviceToDevice));
        RETURNS(bad[i] ? cudaErrorInvalidValue : cudaSuccess, cudaFree(bad[i]));
        RETURNS(bad[i] ? cudaErrorInvalidValue : cudaSuccess, cudaFreeHost(bad[i]));
        if (bad[i] == pageable) continue;
        RETURNS(cudaErrorInvalidValue, cudaMemcpy(bad[i], good, BYTES, cudaMemcpyDefault));
        RETURNS(cudaErrorInvalidValue,
                cudaMemcpyAsync(good, bad[i], BYTES, cudaMemcpyHostToDevice, 0));
        RETURNS(cudaErrorInvalidValue, cudaHostRegister(bad[i], BYTES, 0));
    }
    RETURNS(CUFFT_INVALID_VALUE, cufftExecC2C(plan, (void *)good, (void *)other, 0));
    RETURNS(CUFFT_INVALID_TYPE, cufftExecR2C(plan, (void *)good, (void *)other));
    MENTIONS("the plan is a C2C in f32");
    RETURNS(CUFFT_INVALID_TYPE, cufftExecZ2Z(plan, (void *)good, (void *)other, CUFFT_FORWARD));
    RETURNS(cudaErrorInvalidValue, cudaMemcpy(good, other, SIZE_MAX, cudaMemcpyDefault));
    RETURNS(cudaErrorInvalidValue,
            cudaMemcpy2D(good, SIZE_MAX / 2, other, 8, 8, 3, cudaMemcpyDefault));
    RETURNS(cudaErrorInvalidPitchValue, cudaMemcpy2D(good, 4, other, 8, 8, 2, cudaMemcpyDefault));
    RETURNS(cudaErrorInvalidMemcpyDirection, cudaMemcpy(good, zeros, 8, (cudaMemcpyKind)7));
    OK(cudaDeviceSynchronize());
    EXPECT(holds(good, pattern, BYTES) && holds(other, pattern, BYTES) &&
           holds(pageable, zeros, BYTES));
    OK(cufftDestroy(plan));
    OK(cudaFree(good));
    OK(cudaFree(other));
}

TEST(reserved_addresses_are_not_pageable_memory) {
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    char *pages = mmap(NULL, 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANON, -1, 0),
         *reserved = &pages[page];
    OK(mprotect(pages, page, PROT_READ | PROT_WRITE));
    void *on_device = upload(reserved - BYTES, BYTES);
    for (char *bad = reserved - 1; bad <= reserved; bad++) {
        RETURNS(cudaErrorInvalidValue, cudaMemcpy(on_device, bad, 2, cudaMemcpyDefault));
        RETURNS(cudaErrorInvalidValue, cudaMemcpy(bad, on_device, 2, cudaMemcpyDeviceToHost));
        RETURNS(cudaErrorInvalidValue, cudaHostRegister(bad, 2, 0));
    }
    OK(cudaFree(on_device));
    munmap(pages, 2 * page);
}

TEST(a_pointer_between_two_numbers_is_refused) {
    char *memory = allocate(DEVICE, 2 * BYTES);
    cufftHandle plan;
    OK(cufftPlan1d(&plan, N, CUFFT_C2C, 1));
    RETURNS(CUFFT_INVALID_VALUE, cufftXtExec(plan, memory + 2, memory + 2, CUFFT_FORWARD));
    MENTIONS("multiple of 4");
    OK(cufftDestroy(plan));
    OK(cudaFree(memory));
}

TEST(allocation_errors_have_the_codes_of_cuda) {
    void *memory = &memory;
    size_t pitch;
    OK(cudaMalloc(&memory, 0));
    EXPECT(memory == NULL);
    RETURNS(cudaErrorInvalidValue, cudaMalloc(NULL, 8));
    RETURNS(cudaErrorInvalidValue, cudaMallocManaged(&memory, 8, 0));
    RETURNS(cudaErrorInvalidValue, cudaHostAlloc(&memory, 8, 64));
    const size_t sizes[] = {(size_t)1 << 44, SIZE_MAX / 2, SIZE_MAX};
    for (int i = 0; i < COUNT(sizes); i++) {
        RETURNS(cudaErrorMemoryAllocation, cudaMalloc(&memory, sizes[i]));
        RETURNS(cudaErrorMemoryAllocation, cudaMallocHost(&memory, sizes[i]));
        RETURNS(cudaErrorMemoryAllocation, cudaMallocPitch(&memory, &pitch, sizes[i], sizes[i]));
    }
    RETURNS(cudaErrorMemoryAllocation, cudaPeekAtLastError());
    RETURNS(cudaErrorMemoryAllocation, cudaGetLastError());
    OK(cudaGetLastError());
    EXPECT(strcmp(cudaGetErrorName(cudaErrorMemoryAllocation), "cudaErrorMemoryAllocation") == 0);
    EXPECT(strcmp(cudaGetErrorString(cudaSuccess), "no error") == 0);
}

TEST(registration_errors_have_the_codes_of_cuda) {
    char *memory = malloc(300);
    OK(cudaHostRegister(memory + 100, 100, 0));
    RETURNS(cudaErrorHostMemoryAlreadyRegistered, cudaHostRegister(memory, 101, 0));
    RETURNS(cudaErrorHostMemoryAlreadyRegistered, cudaHostRegister(memory + 199, 10, 0));
    RETURNS(cudaErrorInvalidValue, cudaHostRegister(memory, 0, 0));
    RETURNS(cudaErrorInvalidValue, cudaHostUnregister(memory + 101));
    RETURNS(cudaErrorInvalidValue, cudaFree(memory + 100));
    OK(cudaHostUnregister(memory + 100));
    RETURNS(cudaErrorHostMemoryNotRegistered, cudaHostUnregister(memory + 100));
    free(memory);
}

TEST(read_only_memory_is_an_input_but_no_output) {
    float *memory = mmap(NULL, BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
    fill_with_noise(memory, 2 * N);
    OK(mprotect(memory, BYTES, PROT_READ));
    OK(cudaHostRegister(memory, BYTES, cudaHostRegisterReadOnly));
    void *output = allocate(DEVICE, BYTES);
    cufftHandle plan;
    OK(cufftPlan1d(&plan, N, CUFFT_C2C, 1));
    OK(cufftXtExec(plan, memory, output, CUFFT_FORWARD));
    EXPECT(holds_dft(output, memory, N, 1, CUFFT_FORWARD));
    RETURNS(CUFFT_INVALID_VALUE, cufftXtExec(plan, output, memory, CUFFT_FORWARD));
    RETURNS(cudaErrorInvalidValue, cudaMemcpy(memory, output, BYTES, cudaMemcpyDeviceToHost));
    RETURNS(cudaErrorInvalidValue, cudaMemset(memory, 0, BYTES));
    OK(cufftDestroy(plan));
    OK(cudaFree(output));
    OK(cudaHostUnregister(memory));
    munmap(memory, BYTES);
}

TEST(a_stale_stream_or_event_is_refused) {
    cudaStream_t stream;
    cudaEvent_t event, untimed;
    cufftHandle plan;
    float time;
    void *data = allocate(DEVICE, BYTES);
    OK(cudaStreamCreate(&stream));
    OK(cudaEventCreate(&event));
    OK(cudaEventCreateWithFlags(&untimed, cudaEventDisableTiming));
    OK(cufftPlan1d(&plan, N, CUFFT_C2C, 1));
    OK(cufftSetStream(plan, stream));
    OK(cudaEventQuery(event));
    RETURNS(cudaErrorInvalidResourceHandle, cudaEventElapsedTime(&time, event, event));
    OK(cudaEventRecord(untimed, stream));
    RETURNS(cudaErrorInvalidResourceHandle, cudaEventElapsedTime(&time, untimed, untimed));
    RETURNS(cudaErrorInvalidResourceHandle, cudaStreamQuery((cudaStream_t)event));

    OK(cudaStreamDestroy(stream));
    RETURNS(cudaErrorInvalidResourceHandle, cudaStreamDestroy(stream));
    RETURNS(cudaErrorInvalidResourceHandle, cudaStreamDestroy(0));
    RETURNS(cudaErrorInvalidResourceHandle, cudaStreamSynchronize(stream));
    RETURNS(cudaErrorInvalidResourceHandle, cudaEventRecord(event, stream));
    RETURNS(cudaErrorInvalidResourceHandle, cudaMemsetAsync(data, 0, 1, stream));
    RETURNS(CUFFT_INVALID_VALUE, cufftXtExec(plan, data, data, CUFFT_FORWARD));
    OK(cudaEventDestroy(event));
    RETURNS(cudaErrorInvalidResourceHandle, cudaEventSynchronize(event));
    RETURNS(cudaErrorInvalidResourceHandle, cudaEventRecord(NULL, 0));
    RETURNS(cudaErrorInvalidDevice, cudaSetDevice(-1));
    RETURNS(cudaErrorInvalidValue, cudaSetDeviceFlags(3));
    RETURNS(cudaErrorInvalidValue, cudaGetDeviceProperties(NULL, 0));
    OK(cudaEventDestroy(untimed));
    OK(cufftDestroy(plan));
    OK(cudaFree(data));
}
