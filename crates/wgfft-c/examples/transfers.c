/* Times the upload, the transform and the read-back of a batch, from pageable, pinned and mapped
 * memory. The batch has 8 MiB, or 256 MiB with --full. */

#include "common.h"

enum {
    POINTS = 1024,
    RUNS = 7
};

typedef struct {
    cufftHandle plan;
    size_t length, bytes;
} Batch;

static void transform(Batch batch, cufftComplex *input, cufftComplex *output) {
    CHECK(cufftExecC2C(batch.plan, input, output, CUFFT_FORWARD));
    CHECK(cudaDeviceSynchronize());
}

/* cudaMemcpy may return before an upload from pageable memory has arrived. */
static void copy(Batch batch, void *to, const void *from, enum cudaMemcpyKind kind) {
    CHECK(cudaMemcpy(to, from, batch.bytes, kind));
    CHECK(cudaDeviceSynchronize());
}

/* Checks the first line and the last. */
static void check_batch(Batch batch, const cufftComplex *input, const cufftComplex *output) {
    Error error = {0, 0};
    for (size_t first = 0; first < batch.length; first += batch.length - POINTS) {
        for (int k = 0; k < POINTS; k++) {
            compare(&error, output[first + k], direct_dft(&input[first], POINTS, k, CUFFT_FORWARD));
        }
    }
    check("the transform", error);
}

static void time_copies(Batch batch, const char *memory, cufftComplex *input,
                        cufftComplex *output) {
    cufftComplex *device_input, *device_output;
    CHECK(cudaMalloc((void **)&device_input, batch.bytes));
    CHECK(cudaMalloc((void **)&device_output, batch.bytes));
    double upload, on_device, read_back;
    MEDIAN_TIME(upload, RUNS, copy(batch, device_input, input, cudaMemcpyHostToDevice));
    MEDIAN_TIME(on_device, RUNS, transform(batch, device_input, device_output));
    MEDIAN_TIME(read_back, RUNS, copy(batch, output, device_output, cudaMemcpyDeviceToHost));
    check_batch(batch, input, output);
    printf("%s memory, upload: %.3f ms\n", memory, upload);
    printf("%s memory, transform: %.3f ms\n", memory, on_device);
    printf("%s memory, read-back: %.3f ms\n", memory, read_back);
    CHECK(cudaFree(device_input));
    CHECK(cudaFree(device_output));
}

static void time_mapped(Batch batch, cufftComplex *input, cufftComplex *output) {
    cufftComplex *device_input, *device_output;
    CHECK(cudaHostGetDevicePointer((void **)&device_input, input, 0));
    CHECK(cudaHostGetDevicePointer((void **)&device_output, output, 0));
    memset(output, 0, batch.bytes);
    double time;
    MEDIAN_TIME(time, RUNS, transform(batch, device_input, device_output));
    check_batch(batch, input, output);
    printf("mapped memory, transform: %.3f ms\n", time);
}

int main(int count, char **words) {
    const Arguments arguments = start(count, words, 1);
    CHECK(cudaSetDeviceFlags(cudaDeviceMapHost));
    Batch batch = {.bytes = (size_t)(arguments.is_full ? 256 : 8) << 20};
    batch.length = batch.bytes / sizeof(cufftComplex);
    CHECK(cufftPlan1d(&batch.plan, POINTS, CUFFT_C2C, (int)(batch.length / POINTS)));

    cufftComplex *input = complex_noise(batch.length), *output = allocate(batch.bytes);
    time_copies(batch, "pageable", input, output);

    cufftComplex *pinned_input, *pinned_output;
    CHECK(cudaHostAlloc((void **)&pinned_input, batch.bytes, cudaHostAllocMapped));
    CHECK(cudaHostAlloc((void **)&pinned_output, batch.bytes, cudaHostAllocMapped));
    memcpy(pinned_input, input, batch.bytes);
    time_copies(batch, "pinned", pinned_input, pinned_output);
    time_mapped(batch, pinned_input, pinned_output);

    save(arguments, pinned_output, batch.bytes);
    CHECK(cufftDestroy(batch.plan));
    CHECK(cudaFreeHost(pinned_input));
    CHECK(cudaFreeHost(pinned_output));
    free(input);
    free(output);
}
