/* What the examples share: arguments, error checks, timing, noise, and a reference DFT. */

#ifndef COMMON_H
#define COMMON_H

#include <cuda_runtime.h>
#include <cufft.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#ifdef WGFFT
#include <wgfft.h>
#define LAST_ERROR_MESSAGE wgfftGetLastErrorMessage()
#else
#define LAST_ERROR_MESSAGE cudaGetErrorString(cudaGetLastError())
#endif

#define TAU 6.283185307179586

#define FAIL(...) (fprintf(stderr, "error: " __VA_ARGS__), fputc('\n', stderr), exit(1))

/* Both cudaSuccess and CUFFT_SUCCESS are 0. */
#define CHECK(call)                                                                                \
    do {                                                                                           \
        int status = (int)(call);                                                                  \
        if (status != 0) FAIL("%s returned %d: %s", #call, status, LAST_ERROR_MESSAGE);            \
    } while (0)

/* Runs a statement several times, and stores the median of its milliseconds. */
#define MEDIAN_TIME(result, runs, statement)                                                       \
    do {                                                                                           \
        double times[runs];                                                                        \
        for (int run = 0; run < (runs); run++) {                                                   \
            const double start = milliseconds();                                                   \
            statement;                                                                             \
            times[run] = milliseconds() - start;                                                   \
        }                                                                                          \
        qsort(times, runs, sizeof *times, compare_times);                                          \
        (result) = times[(runs) / 2];                                                              \
    } while (0)

typedef struct {
    /* Whether to run at the original program's size, instead of one that suits any GPU. */
    int is_full;
    /* The file for the results as raw f32, or null. */
    const char *output;
} Arguments;

/* The sums from which a relative L2 error is computed. */
typedef struct {
    double difference, reference;
} Error;

/* Reads the command line, and names the GPU. */
static inline Arguments start(int count, char **words, int has_full_size) {
    Arguments arguments = {0, NULL};
    for (int i = 1; i < count; i++) {
        if (has_full_size && strcmp(words[i], "--full") == 0) {
            arguments.is_full = 1;
        } else if (words[i][0] != '-' && !arguments.output) {
            arguments.output = words[i];
        } else {
            const int wants_help = strcmp(words[i], "--help") == 0;
            if (!wants_help) fprintf(stderr, "error: unexpected argument '%s'\n", words[i]);
            fprintf(wants_help ? stdout : stderr, "Usage: %s %s[OUTPUT.raw]\n", words[0],
                    has_full_size ? "[--full] " : "");
            exit(wants_help ? 0 : 2);
        }
    }
    struct cudaDeviceProp properties;
    CHECK(cudaGetDeviceProperties(&properties, 0));
    fprintf(stderr, "adapter: %s\n", properties.name);
    return arguments;
}

/* Replaces the output file only once the new one is complete. */
static inline void save(Arguments arguments, const void *data, size_t bytes) {
    if (!arguments.output) return;
    char partial[FILENAME_MAX + 16];
    snprintf(partial, sizeof partial, "%s.partial", arguments.output);
    FILE *file = fopen(partial, "wbx");
    if (!file) FAIL("cannot create %s: %s", partial, strerror(errno));
    if (fwrite(data, 1, bytes, file) != bytes || fclose(file) ||
        rename(partial, arguments.output)) {
        const int cause = errno;
        remove(partial);
        FAIL("cannot write %s: %s", arguments.output, strerror(cause));
    }
}

static inline void *allocate(size_t bytes) {
    void *memory = calloc(1, bytes);
    if (!memory) FAIL("the host cannot allocate %zu bytes", bytes);
    return memory;
}

static inline double milliseconds(void) {
    struct timespec now;
    timespec_get(&now, TIME_UTC);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec * 1e-6;
}

static inline int compare_times(const void *a, const void *b) {
    const double difference = *(const double *)a - *(const double *)b;
    return (difference > 0) - (difference < 0);
}

/* Returns a number from -0.5 to 0.5. The sequence is the same in every run. */
static inline float noise(void) {
    static unsigned long long state = 1;
    state = state * 6364136223846793005ull + 1442695040888963407ull;
    return (float)(state >> 40) / (float)(1 << 24) - 0.5f;
}

static inline cufftComplex *complex_noise(size_t count) {
    cufftComplex *numbers = allocate(count * sizeof *numbers);
    for (size_t i = 0; i < count; i++) {
        numbers[i].x = noise();
        numbers[i].y = noise();
    }
    return numbers;
}

/* Returns the term that `value` adds to a DFT, at a phase of `turns` whole turns. */
static inline cuDoubleComplex rotated(cufftComplex value, double turns) {
    const cuDoubleComplex root = make_cuDoubleComplex(cos(TAU * turns), sin(TAU * turns));
    return cuCmul(cuComplexFloatToDouble(value), root);
}

/* Computes bin `k` of a line's DFT from the definition. */
static inline cuDoubleComplex direct_dft(const cufftComplex *line, int n, int k, int direction) {
    cuDoubleComplex sum = make_cuDoubleComplex(0, 0);
    for (int j = 0; j < n; j++) {
        sum = cuCadd(sum, rotated(line[j], direction * (double)(j * k % n) / n));
    }
    return sum;
}

static inline void compare(Error *error, cufftComplex actual, cuDoubleComplex expected) {
    error->difference += pow(cuCabs(cuCsub(cuComplexFloatToDouble(actual), expected)), 2);
    error->reference += pow(cuCabs(expected), 2);
}

/* Returns the relative error, and fails if it is more than rounding explains. */
static inline double check(const char *what, Error error) {
    const double relative = sqrt(error.difference / error.reference);
    if (!(relative < 1e-5)) FAIL("%s is wrong: its relative error is %.1e", what, relative);
    return relative;
}

#endif
