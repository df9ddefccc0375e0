/* Tests resets, several devices, failing devices, and the end of a process. */

#include <sys/wait.h>
#include <unistd.h>

#include "harness.h"

enum {
    N = 16,
    BYTES = N * sizeof(cufftComplex)
};

static void check_device_works(void) {
    float input[2 * N];
    fill_with_noise(input, 2 * N);
    cufftHandle plan;
    void *data = upload(input, BYTES);
    OK(cufftPlan1d(&plan, N, CUFFT_C2C, 1));
    OK(cufftXtExec(plan, data, data, CUFFT_FORWARD));
    EXPECT(holds_dft(data, input, N, 1, CUFFT_FORWARD));
    OK(cufftDestroy(plan));
    OK(cudaFree(data));
}

TEST(a_reset_destroys_everything_and_the_device_opens_again) {
    cufftHandle plan;
    cudaStream_t stream;
    cudaEvent_t event;
    unsigned flags;
    void *data = allocate(DEVICE, BYTES), *registered = allocate(REGISTERED, BYTES);
    OK(cudaSetDeviceFlags(cudaDeviceScheduleSpin));
    OK(cudaGetDeviceFlags(&flags));
    EXPECT(flags == (cudaDeviceScheduleSpin | cudaDeviceMapHost));
    OK(cudaStreamCreate(&stream));
    OK(cudaEventCreate(&event));
    OK(cufftPlan1d(&plan, N, CUFFT_C2C, 1));
    OK(cufftXtExec(plan, data, registered, CUFFT_FORWARD));
    OK(cudaDeviceReset());
    free(registered);

    RETURNS(CUFFT_INVALID_PLAN, cufftDestroy(plan));
    RETURNS(cudaErrorInvalidResourceHandle, cudaStreamQuery(stream));
    RETURNS(cudaErrorInvalidResourceHandle, cudaEventQuery(event));
    RETURNS(cudaErrorInvalidValue, cudaFree(data));
    OK(cudaGetDeviceFlags(&flags));
    EXPECT(flags == cudaDeviceMapHost);
    check_device_works();
}

TEST(a_forked_child_gets_errors_and_can_exit) {
    check_device_works();
    const pid_t child = fork();
    if (child == 0) {
        RETURNS(cudaErrorInitializationError, cudaDeviceSynchronize());
        MENTIONS("fork");
        _exit(0);
    }
    int status;
    EXPECT(waitpid(child, &status, 0) == child && status == 0);
    check_device_works();
}

/* This runs after the library has closed the device. */
static void free_at_exit(void) {
    RETURNS(cudaErrorCudartUnloading, cudaDeviceSynchronize());
    OK(cudaDeviceReset());
}

/* The process ends while its work is still being compiled or run. No other test may run before it.
 */
SEPARATE_TEST(a_process_can_exit_with_unfinished_work) {
    atexit(free_at_exit);
    cufftHandle plan;
    cufftComplex *data = allocate(DEVICE, 1 << 20);
    OK(cufftPlan1d(&plan, 1680, CUFFT_C2C, 1));
    OK(cufftExecC2C(plan, data, &data[4096], CUFFT_FORWARD));
    usleep(20000);
}

/* This needs two adapters of the same back end. */
SEPARATE_TEST(two_devices_exchange_data) {
    float input[2 * N];
    fill_with_noise(input, 2 * N);
    int count, current;
    OK(cudaGetDeviceCount(&count));
    EXPECT(count == 2);
    cufftHandle plans[2];
    void *data[2], *mapped = allocate(PINNED, BYTES);
    for (int device = 0; device < 2; device++) {
        OK(cudaSetDevice(device));
        OK(cudaGetDevice(&current));
        EXPECT(current == device);
        data[device] = allocate(DEVICE, BYTES);
        OK(cufftPlan1d(&plans[device], N, CUFFT_C2C, 1));
    }
    OK(cudaDeviceCanAccessPeer(&current, 0, 1));
    EXPECT(current == 0);
    OK(cudaMemcpy(data[0], input, BYTES, cudaMemcpyHostToDevice));
    OK(cudaMemcpyPeer(data[1], 1, data[0], 0, BYTES));
    RETURNS(CUFFT_INVALID_VALUE, cufftXtExec(plans[0], data[1], data[1], CUFFT_FORWARD));
    MENTIONS("device");
    OK(cufftXtExec(plans[0], data[0], data[0], CUFFT_FORWARD));
    OK(cufftXtExec(plans[1], data[1], mapped, CUFFT_INVERSE));
    EXPECT(holds_dft(data[0], input, N, 1, CUFFT_FORWARD) &&
           holds_dft(mapped, input, N, 1, CUFFT_INVERSE));
    OK(cudaDeviceReset());
    OK(cudaFree(data[0]));
    RETURNS(cudaErrorInvalidValue, cudaFree(data[1]));
}

/* This needs scripts/rigs/failing_vulkan.c, which has 1600 MiB. The call's scratch does not fit. */
SEPARATE_TEST(an_error_in_deferred_work_appears_at_the_next_synchronisation) {
    enum {
        BATCH = 7 << 20
    };
    int n = N;
    cufftHandle plan;
    void *data = allocate(DEVICE, (size_t)BATCH * BYTES), *more;
    RETURNS(cudaErrorMemoryAllocation, cudaMalloc(&more, 1 << 30));
    OK(cufftPlanMany(&plan, 1, &n, &n, BATCH, 1, &n, 1, N, CUFFT_C2C, BATCH));
    OK(cufftXtExec(plan, data, data, CUFFT_FORWARD));
    RETURNS(cudaErrorMemoryAllocation, cudaDeviceSynchronize());
    MENTIONS("cudaDeviceReset");
    RETURNS(cudaErrorMemoryAllocation, cudaMemcpy(&n, data, sizeof n, cudaMemcpyDeviceToHost));
    RETURNS(CUFFT_ALLOC_FAILED, cufftXtExec(plan, data, data, CUFFT_FORWARD));
    OK(cudaDeviceReset());
    OK(cudaFree(allocate(DEVICE, 1 << 30)));
    check_device_works();
}

/* This needs scripts/rigs/failing_vulkan.c, which loses the device at an allocation of this size.
 */
SEPARATE_TEST(a_lost_device_gives_errors_until_it_is_reset) {
    cufftHandle plan;
    void *data = allocate(DEVICE, BYTES), *fatal;
    OK(cufftPlan1d(&plan, N, CUFFT_C2C, 1));
    cudaMalloc(&fatal, 0xdea00);
    OK(cufftXtExec(plan, data, data, CUFFT_FORWARD));
    cudaError_t status;
    while ((status = cudaStreamQuery(0)) == cudaErrorNotReady) {
    }
    RETURNS(cudaErrorLaunchFailure, status);
    RETURNS(CUFFT_EXEC_FAILED, cufftXtExec(plan, data, data, CUFFT_FORWARD));
    OK(cudaDeviceReset());
    check_device_works();
}
