/* Tests the ways to make a plan, and its work area. */

#include <cuda_fp16.h>

#include "harness.h"

/* Checks a C2C plan of this shape in both directions and both placements, and destroys it. */
static void check_plan(cufftHandle plan, int rank, const int *n, int batch) {
    size_t count = 2 * (size_t)batch;
    for (int axis = 0; axis < rank; axis++) {
        count *= n[axis];
    }
    const size_t bytes = count * sizeof(float);
    float *input = malloc(bytes);
    fill_with_noise(input, count);
    for (int variant = 0; variant < 4; variant++) {
        const int direction = variant & 1 ? CUFFT_INVERSE : CUFFT_FORWARD;
        cufftComplex *source = upload(input, bytes), *other = allocate(DEVICE, bytes);
        cufftComplex *destination = variant & 2 ? source : other;
        OK(cufftExecC2C(plan, source, destination, direction));
        float *actual = download(destination, bytes);
        double *expected = direct_dft(input, rank, n, batch, direction);
        EXPECT(error_of(actual, expected, count) < TOLERANCE);
        EXPECT(destination == source || holds(source, input, bytes));
        OK(cudaFree(source));
        OK(cudaFree(other));
        free(actual);
        free(expected);
    }
    OK(cufftDestroy(plan));
    free(input);
}

static cufftHandle created(void) {
    cufftHandle plan;
    OK(cufftCreate(&plan));
    return plan;
}

TEST(each_way_to_plan_gives_the_same_transform) {
    int n[] = {3, 4, 6};
    long long wide[] = {3, 4, 6};
    size_t size;
    cufftHandle plan;
    OK(cufftPlan1d(&plan, 3, CUFFT_C2C, 5));
    check_plan(plan, 1, n, 5);
    OK(cufftPlan2d(&plan, 3, 4, CUFFT_C2C));
    check_plan(plan, 2, n, 1);
    OK(cufftPlan3d(&plan, 3, 4, 6, CUFFT_C2C));
    check_plan(plan, 3, n, 1);
    OK(cufftMakePlan1d(plan = created(), 3, CUFFT_C2C, 5, &size));
    check_plan(plan, 1, n, 5);
    OK(cufftMakePlan2d(plan = created(), 3, 4, CUFFT_C2C, &size));
    check_plan(plan, 2, n, 1);
    OK(cufftMakePlan3d(plan = created(), 3, 4, 6, CUFFT_C2C, &size));
    check_plan(plan, 3, n, 1);
    OK(cufftMakePlanMany(plan = created(), 2, n, NULL, 0, 0, NULL, 0, 0, CUFFT_C2C, 2, &size));
    check_plan(plan, 2, n, 2);
    OK(cufftMakePlanMany64(plan = created(), 2, wide, wide, 1, 12, wide, 1, 12, CUFFT_C2C, 2,
                           &size));
    check_plan(plan, 2, n, 2);
    OK(cufftXtMakePlanMany(plan = created(), 2, wide, NULL, 1, 1, CUDA_C_32F, NULL, 1, 1,
                           CUDA_C_32F, 2, &size, CUDA_C_32F));
    check_plan(plan, 2, n, 2);
}

TEST(one_real_plan_has_padded_rows_only_in_place) {
    enum {
        N = 6,
        ROWS = 3,
        BINS = N / 2 + 1
    };
    float packed[ROWS][N], padded[ROWS][2 * BINS] = {{0}};
    fill_with_noise(&packed[0][0], ROWS * N);
    for (int row = 0; row < ROWS; row++) {
        memcpy(padded[row], packed[row], sizeof packed[row]);
    }
    cufftHandle plan;
    OK(cufftPlan1d(&plan, N, CUFFT_R2C, ROWS));
    void *input = upload(packed, sizeof packed), *output = allocate(DEVICE, sizeof padded);
    void *in_place = upload(padded, sizeof padded);
    OK(cufftExecR2C(plan, input, output));
    OK(cufftXtExec(plan, in_place, in_place, 0));
    float *bins = download(output, sizeof padded);
    EXPECT(holds(in_place, bins, sizeof padded));
    const float *last = packed[ROWS - 1];
    EXPECT(fabsf(bins[(ROWS - 1) * 2 * BINS] -
                 (last[0] + last[1] + last[2] + last[3] + last[4] + last[5])) < 1e-6f);
    free(bins);
    OK(cufftDestroy(plan));
    OK(cudaFree(input));
    OK(cudaFree(output));
    OK(cudaFree(in_place));
}

TEST(f16_runs_at_any_element) {
    if (!has_compute_shaders()) return;
    enum {
        N = 12
    };
    int n = N;
    long long wide = N;
    float numbers[2 * N], result[2 * N];
    half2 data[N + 2];
    fill_with_noise(numbers, 2 * N);
    data[0] = data[N + 1] = __floats2half2_rn(7, 7);
    for (int i = 0; i < N; i++) {
        data[i + 1] = __floats2half2_rn(numbers[2 * i], numbers[2 * i + 1]);
    }
    size_t size;
    const cufftHandle plan = created();
    OK(cufftXtMakePlanMany(plan, 1, &wide, NULL, 1, 1, CUDA_C_16F, NULL, 1, 1, CUDA_C_16F, 1, &size,
                           CUDA_C_16F));
    half2 *memory = upload(data, sizeof data);
    OK(cufftXtExec(plan, &memory[1], &memory[1], CUFFT_FORWARD));
    OK(cudaMemcpy(data, memory, sizeof data, cudaMemcpyDeviceToHost));
    for (int i = 0; i < N; i++) {
        result[2 * i] = __low2float(data[i + 1]);
        result[2 * i + 1] = __high2float(data[i + 1]);
    }
    double *expected = direct_dft(numbers, 1, &n, 1, CUFFT_FORWARD);
    EXPECT(error_of(result, expected, 2 * N) < 1e-3);
    EXPECT(__high2float(data[0]) == 7 && __low2float(data[N + 1]) == 7);
    free(expected);
    OK(cufftDestroy(plan));
    OK(cudaFree(memory));
}

TEST(every_size_query_agrees_with_the_plan) {
    if (!has_compute_shaders()) return;
    /* In place, these two layouts overlap, which needs scratch. */
    int n = 8;
    long long wide = 8;
    size_t sizes[6];
    const cufftHandle plan = created();
    OK(cufftEstimateMany(1, &n, &n, 5, 1, &n, 1, 8, CUFFT_C2C, 5, &sizes[0]));
    OK(cufftGetSizeMany(plan, 1, &n, &n, 5, 1, &n, 1, 8, CUFFT_C2C, 5, &sizes[1]));
    OK(cufftGetSizeMany64(plan, 1, &wide, &wide, 5, 1, &wide, 1, 8, CUFFT_C2C, 5, &sizes[2]));
    OK(cufftXtGetSizeMany(plan, 1, &wide, &wide, 5, 1, CUDA_C_32F, &wide, 1, 8, CUDA_C_32F, 5,
                          &sizes[3], CUDA_C_32F));
    OK(cufftMakePlanMany(plan, 1, &n, &n, 5, 1, &n, 1, 8, CUFFT_C2C, 5, &sizes[4]));
    OK(cufftGetSize(plan, &sizes[5]));
    for (int i = 0; i < COUNT(sizes); i++) {
        EXPECT(sizes[i] == sizes[0] && sizes[i] >= 40 * sizeof(cufftComplex));
    }
    OK(cufftEstimate1d(3, CUFFT_C2C, 5, &sizes[0]));
    OK(cufftEstimate2d(3, 4, CUFFT_C2C, &sizes[1]));
    OK(cufftEstimate3d(3, 4, 6, CUFFT_C2C, &sizes[2]));
    OK(cufftGetSize1d(plan, 3, CUFFT_C2C, 5, &sizes[3]));
    OK(cufftGetSize2d(plan, 3, 4, CUFFT_C2C, &sizes[4]));
    OK(cufftGetSize3d(plan, 3, 4, 6, CUFFT_C2C, &sizes[5]));
    for (int i = 0; i < COUNT(sizes); i++) {
        EXPECT(sizes[i] == 0);
    }
    OK(cufftDestroy(plan));
}

TEST(a_work_area_is_used_only_within_its_size) {
    if (!has_compute_shaders()) return;
    enum {
        N = 8,
        BATCH = 5,
        GUARD = 256
    };
    int n = N;
    float columns[N][BATCH][2], rows[BATCH][N][2];
    fill_with_noise(&rows[0][0][0], 2 * N * BATCH);
    for (int i = 0; i < N * BATCH; i++) {
        memcpy(columns[i % N][i / N], rows[i / N][i % N], sizeof rows[0][0]);
    }
    size_t size;
    const cufftHandle plan = created();
    OK(cufftSetAutoAllocation(plan, 0));
    OK(cufftMakePlanMany(plan, 1, &n, &n, BATCH, 1, &n, 1, N, CUFFT_C2C, BATCH, &size));
    cufftComplex *data = upload(columns, sizeof columns);
    RETURNS(CUFFT_NO_WORKSPACE, cufftExecC2C(plan, data, data, CUFFT_FORWARD));

    char *pattern = malloc(size + GUARD), *work = allocate(DEVICE, size + GUARD);
    fill_with_bytes(pattern, size + GUARD);
    RETURNS(CUFFT_INVALID_VALUE, cufftSetWorkArea(plan, &work[GUARD + 8]));
    RETURNS(CUFFT_INVALID_VALUE, cufftSetWorkArea(plan, pattern));
    for (int offset = 0; offset <= GUARD; offset += GUARD) {
        const size_t unused = offset ? 0 : size;
        OK(cudaMemcpy(work, pattern, size + GUARD, cudaMemcpyHostToDevice));
        OK(cudaMemcpy(data, columns, sizeof columns, cudaMemcpyHostToDevice));
        OK(cufftSetWorkArea(plan, &work[offset]));
        OK(cufftExecC2C(plan, data, data, CUFFT_FORWARD));
        EXPECT(holds_dft(data, &rows[0][0][0], N, BATCH, CUFFT_FORWARD));
        EXPECT(holds(&work[unused], &pattern[unused], GUARD));
        /* A work area at the start of an allocation really serves as the scratch. */
        EXPECT(offset || !holds(work, pattern, size));
    }
    OK(cudaFree(work));
    RETURNS(CUFFT_INVALID_VALUE, cufftExecC2C(plan, data, data, CUFFT_FORWARD));
    MENTIONS("freed");
    OK(cufftDestroy(plan));
    OK(cudaFree(data));
    free(pattern);
}

TEST(versions_match_the_headers) {
    int version, major;
    OK(cufftGetVersion(&version));
    OK(cufftGetProperty(MAJOR_VERSION, &major));
    EXPECT(version == CUFFT_VERSION && major == CUFFT_VER_MAJOR);
    OK(cudaRuntimeGetVersion(&version));
    OK(cudaDriverGetVersion(&major));
    EXPECT(version == CUDART_VERSION && major == CUDART_VERSION);
}

TEST(a_transform_can_exceed_the_limit_on_memory) {
    enum {
        NUMBERS = 2 * 96 * 96,
        BYTES = NUMBERS * sizeof(float)
    };
    const int n[] = {96, 96};
    float *noise = malloc(BYTES);
    fill_with_noise(noise, NUMBERS);
    double *expected = direct_dft(noise, 2, n, 1, CUFFT_FORWARD);
    cufftHandle plan;
    OK(wgfftSetMemoryLimit(BYTES / 2));
    OK(cufftPlan2d(&plan, n[0], n[1], CUFFT_C2C));
    OK(wgfftSetMemoryLimit(0));
    for (MemoryKind kind = DEVICE; kind <= PINNED; kind++) {
        cufftComplex *input = allocate(kind, BYTES), *other = allocate(kind, BYTES);
        OK(cudaMemcpy(input, noise, BYTES, cudaMemcpyDefault));
        cufftComplex *outputs[] = {other, input};
        for (int i = 0; i < COUNT(outputs); i++) {
            OK(cufftExecC2C(plan, input, outputs[i], CUFFT_FORWARD));
            float *actual = download(outputs[i], BYTES);
            EXPECT(error_of(actual, expected, NUMBERS) < 4e-7);
            free(actual);
        }
        release(kind, input);
        release(kind, other);
    }
    OK(cufftDestroy(plan));
    free(expected);
    free(noise);
}
