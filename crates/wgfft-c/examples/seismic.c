/* The inverse transforms of a seismic migration: a loop of in-place calls over one large
 * allocation.
 *
 * The wavefield is indexed as [frequency][component][84][1680], and frequency 0 is skipped. The
 * loop runs on the first line of each plane, and then on whole planes. --full has 544 frequencies,
 * which take 6.1 GB. The output file has a checksum of each plane after each of the two loops. */

#include "common.h"

enum {
    COMPONENTS = 10,
    ROWS = 84,
    COLUMNS = 1680,
    PLANE = ROWS * COLUMNS,
    RUNS = 5
};

typedef struct {
    int planes;
    cufftComplex *on_device;
    /* Plane i starts as the part of this that begins at index i. */
    const cufftComplex *noise;
} Wavefield;

static const size_t PLANE_BYTES = PLANE * sizeof(cufftComplex);

static cufftComplex *plane(Wavefield field, int index) {
    return &field.on_device[(size_t)index * PLANE];
}

static void migrate(Wavefield field, cufftHandle plan) {
    for (int i = COMPONENTS; i < field.planes; i++) {
        CHECK(cufftExecC2C(plan, plane(field, i), plane(field, i), CUFFT_INVERSE));
    }
    CHECK(cudaDeviceSynchronize());
}

/* Compares a bin in the first row of a plane with the direct sum. */
static void compare_bin(Error *error, const cufftComplex *before, const cufftComplex *after,
                        int rows, int k) {
    cuDoubleComplex sum = make_cuDoubleComplex(0, 0);
    for (int row = 0; row < rows; row++) {
        sum = cuCadd(sum, direct_dft(&before[row * COLUMNS], COLUMNS, k, CUFFT_INVERSE));
    }
    compare(error, after[k], sum);
}

/* A sum with random weights has about the same relative error as the plane that it stands for. */
static cufftComplex checksum(const cufftComplex *values, const cufftComplex *weights) {
    double real = 0, imaginary = 0;
    for (int i = 0; i < PLANE; i++) {
        real += (double)values[i].x * weights[i].x;
        imaginary += (double)values[i].y * weights[i].y;
    }
    return make_cuComplex((float)real, (float)imaginary);
}

/* Reads the whole wavefield back, checks a bin of about 20 planes, and stores the checksums. */
static double inspect(Wavefield field, int rows, cufftComplex *checksums) {
    cufftComplex *result = allocate(PLANE_BYTES);
    Error error = {0, 0};
    for (int i = 0; i < field.planes; i++) {
        CHECK(cudaMemcpy(result, plane(field, i), PLANE_BYTES, cudaMemcpyDeviceToHost));
        checksums[i] = checksum(result, field.noise);
        if (i >= COMPONENTS && (field.planes - 1 - i) % (field.planes / 20) == 0) {
            compare_bin(&error, &field.noise[i], result, rows, i % COLUMNS);
        }
    }
    free(result);
    return check("the migration", error);
}

/* Transforms the first `rows` of each plane. This destroys the plan. */
static void run(Wavefield field, const char *unit, cufftHandle plan, int rows,
                cufftComplex *checksums) {
    for (int i = 0; i < field.planes; i++) {
        CHECK(cudaMemcpy(plane(field, i), &field.noise[i], PLANE_BYTES, cudaMemcpyHostToDevice));
    }
    CHECK(cudaDeviceSynchronize());
    double first, later;
    MEDIAN_TIME(first, 1, migrate(field, plan));
    const double error = inspect(field, rows, checksums);
    MEDIAN_TIME(later, RUNS, migrate(field, plan));
    printf("%d %s have a relative error of %.1e\n", field.planes - COMPONENTS, unit, error);
    printf("%s, first loop: %.3f ms\n%s, later loops: %.3f ms\n", unit, first, unit, later);
    CHECK(cufftDestroy(plan));
}

int main(int count, char **words) {
    const Arguments arguments = start(count, words, 1);
    const int planes = (arguments.is_full ? 544 : 3) * COMPONENTS;
    cufftComplex *noise = complex_noise(PLANE + planes),
                 *checksums = allocate(2 * planes * sizeof *checksums);
    Wavefield field = {planes, NULL, noise};
    CHECK(cudaMalloc((void **)&field.on_device, planes * PLANE_BYTES));

    cufftHandle plan;
    CHECK(cufftPlan1d(&plan, COLUMNS, CUFFT_C2C, 1));
    run(field, "lines", plan, 1, checksums);
    CHECK(cufftPlan2d(&plan, ROWS, COLUMNS, CUFFT_C2C));
    run(field, "planes", plan, ROWS, &checksums[planes]);

    save(arguments, checksums, 2 * planes * sizeof *checksums);
    CHECK(cudaFree(field.on_device));
    free(noise);
    free(checksums);
}
