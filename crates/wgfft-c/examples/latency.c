/* Shows where the time goes in one small transform. Almost all of it is spent on submitting,
 * waiting and copying, and very little on the transform itself. */

#include "common.h"

enum {
    POINTS = 2048,
    BINS = POINTS / 2 + 1,
    RUNS = 201
};

static cufftHandle plan;
static cufftReal samples[POINTS], *device_samples;
static cufftComplex bins[BINS], *device_bins;

static void from_host_to_host(void) {
    CHECK(cudaMemcpy(device_samples, samples, sizeof samples, cudaMemcpyHostToDevice));
    CHECK(cufftExecR2C(plan, device_samples, device_bins));
    CHECK(cudaMemcpy(bins, device_bins, sizeof bins, cudaMemcpyDeviceToHost));
}

static void on_the_device(void) {
    CHECK(cufftExecR2C(plan, device_samples, device_bins));
    CHECK(cudaDeviceSynchronize());
}

/* Returns the milliseconds of each call in a long loop, as events measure them. */
static double time_in_a_loop(void) {
    cudaEvent_t start, end;
    CHECK(cudaEventCreate(&start));
    CHECK(cudaEventCreate(&end));
    CHECK(cudaEventRecord(start, 0));
    for (int i = 0; i < RUNS; i++) {
        CHECK(cufftExecR2C(plan, device_samples, device_bins));
    }
    CHECK(cudaEventRecord(end, 0));
    CHECK(cudaEventSynchronize(end));
    float elapsed;
    CHECK(cudaEventElapsedTime(&elapsed, start, end));
    CHECK(cudaEventDestroy(start));
    CHECK(cudaEventDestroy(end));
    return elapsed / RUNS;
}

static double check_bins(void) {
    static cufftComplex line[POINTS];
    for (int i = 0; i < POINTS; i++) {
        line[i] = make_cuComplex(samples[i], 0);
    }
    Error error = {0, 0};
    for (int k = 0; k < BINS; k++) {
        compare(&error, bins[k], direct_dft(line, POINTS, k, CUFFT_FORWARD));
    }
    return check("the spectrum", error);
}

int main(int count, char **words) {
    const Arguments arguments = start(count, words, 0);
    for (int i = 0; i < POINTS; i++) {
        samples[i] = noise();
    }
    CHECK(cudaMalloc((void **)&device_samples, sizeof samples));
    CHECK(cudaMalloc((void **)&device_bins, sizeof bins));

    double planning, first, warm, without_copies;
    MEDIAN_TIME(planning, 1, CHECK(cufftPlan1d(&plan, POINTS, CUFFT_R2C, 1)));
    MEDIAN_TIME(first, 1, from_host_to_host());
    MEDIAN_TIME(warm, RUNS, from_host_to_host());
    MEDIAN_TIME(without_copies, RUNS, on_the_device());
    printf("checked against the direct sum: relative error %.1e\n", check_bins());
    printf("planning: %.4f ms\n", planning);
    printf("from host to host, first run: %.4f ms\n", first);
    printf("from host to host, later runs: %.4f ms\n", warm);
    printf("one call and a synchronisation: %.4f ms\n", without_copies);
    printf("each call of a loop: %.4f ms\n", time_in_a_loop());

    save(arguments, bins, sizeof bins);
    CHECK(cufftDestroy(plan));
    CHECK(cudaFree(device_samples));
    CHECK(cudaFree(device_bins));
}
