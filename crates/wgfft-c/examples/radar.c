/* Range-Doppler processing for an FMCW radar, in mapped host memory and with no cudaMemcpy.
 *
 * An R2C along each chirp gives the range bins. A strided C2C across the chirps gives the Doppler
 * bins, and transposes the cube as it stores it. --full has 96 channels of 1024 chirps of 512
 * samples. */

#include "common.h"

enum {
    RUNS = 5,
    TARGETS = 3
};

/* The samples are indexed as [chirp][channel][sample], and the map as [channel][range][Doppler]. */
typedef struct {
    int samples, chirps, channels, ranges;
} Size;

/* Each target's range and Doppler frequency, in cycles per sample and per chirp, and its amplitude.
 */
static const double SCENE[TARGETS][3] = {
    {0.078125, 0.09375, 1.0}, {0.203125, 0.78125, 0.5}, {0.3125, 0.328125, 0.25}};

/* Returns the host's pointer to new mapped memory, and stores the device's. */
static void *allocate_mapped(void **on_device, size_t bytes) {
    void *on_host;
    CHECK(cudaHostAlloc(&on_host, bytes, cudaHostAllocMapped));
    CHECK(cudaHostGetDevicePointer(on_device, on_host, 0));
    return on_host;
}

static void make_scene(Size size, float *samples) {
    double *echo = allocate(size.samples * sizeof *echo);
    for (int chirp = 0; chirp < size.chirps; chirp++) {
        for (int i = 0; i < size.samples; i++) {
            echo[i] = 0;
            for (int t = 0; t < TARGETS; t++) {
                echo[i] += SCENE[t][2] * cos(TAU * (SCENE[t][0] * i + SCENE[t][1] * chirp));
            }
        }
        for (int i = 0; i < size.channels * size.samples; i++) {
            *samples++ = (float)echo[i % size.samples] + noise();
        }
    }
    free(echo);
}

static cuDoubleComplex direct_cell(Size size, const float *channel, int range, int doppler) {
    cuDoubleComplex sum = make_cuDoubleComplex(0, 0);
    for (int chirp = 0; chirp < size.chirps; chirp++) {
        const float *row = &channel[(size_t)chirp * size.channels * size.samples];
        for (int i = 0; i < size.samples; i++) {
            const double turns =
                (double)range * i / size.samples + (double)doppler * chirp / size.chirps;
            sum = cuCadd(sum, rotated(make_cuComplex(row[i], 0), -turns));
        }
    }
    return sum;
}

/* Prints the cells of the last channel that stand far above the noise, and checks their values. */
static void report_targets(Size size, const float *samples, const cufftComplex *map) {
    const int channel = size.channels - 1, cells = size.ranges * size.chirps;
    Error error = {0, 0};
    for (int i = 0; i < cells; i++) {
        const cufftComplex cell = map[(size_t)channel * cells + i];
        const int range = i / size.chirps, doppler = i % size.chirps;
        if (cuCabsf(cell) > 0.05f * (float)(size.samples * size.chirps)) {
            printf("target: range %d doppler %d\n", range, doppler);
            compare(&error, cell,
                    direct_cell(size, &samples[channel * size.samples], range, doppler));
        }
    }
    printf("checked against the direct sum: relative error %.1e\n", check("the map", error));
}

int main(int count, char **words) {
    const Arguments arguments = start(count, words, 1);
    CHECK(cudaSetDeviceFlags(cudaDeviceMapHost));
    Size size = arguments.is_full ? (Size){512, 1024, 96, 257} : (Size){256, 128, 4, 129};
    const int rows = size.chirps * size.channels, columns = size.channels * size.ranges;
    const size_t map_bytes = (size_t)rows * size.ranges * sizeof(cufftComplex);

    void *device_samples, *device_ranges, *device_map;
    float *samples =
        allocate_mapped(&device_samples, (size_t)rows * size.samples * sizeof *samples);
    cufftComplex *ranges = allocate_mapped(&device_ranges, map_bytes);
    cufftComplex *map = allocate_mapped(&device_map, map_bytes);
    make_scene(size, samples);

    cufftHandle range, doppler;
    int *n = &size.chirps;
    CHECK(cufftPlan1d(&range, size.samples, CUFFT_R2C, rows));
    CHECK(cufftPlanMany(&doppler, 1, n, n, columns, 1, n, 1, size.chirps, CUFFT_C2C, columns));
    double time;
    MEDIAN_TIME(time, RUNS, {
        CHECK(cufftExecR2C(range, device_samples, device_ranges));
        CHECK(cufftExecC2C(doppler, device_ranges, device_map, CUFFT_FORWARD));
        CHECK(cudaDeviceSynchronize());
    });

    report_targets(size, samples, map);
    printf("range and Doppler transforms: %.3f ms\n", time);
    save(arguments, map, map_bytes);
    CHECK(cufftDestroy(range));
    CHECK(cufftDestroy(doppler));
    CHECK(cudaFreeHost(samples));
    CHECK(cudaFreeHost(ranges));
    CHECK(cudaFreeHost(map));
}
