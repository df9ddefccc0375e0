/* Tests the functions of wgfft.h. */

#include "harness.h"

/* Runs a plan out of place, and returns whether its result is `expected`. */
static bool gives(cufftHandle plan, int direction, const float *input, int input_count,
                  const double *expected, int count) {
    float *source = upload(input, input_count * sizeof *input),
          *destination = allocate(DEVICE, count * sizeof *input);
    OK(cufftXtExec(plan, source, destination, direction));
    float *actual = download(destination, count * sizeof *input);
    const double error = error_of(actual, expected, count);
    OK(cudaFree(source));
    OK(cudaFree(destination));
    free(actual);
    return error < TOLERANCE;
}

#define GIVES(plan, direction, input, ...)                                                         \
    EXPECT(gives(plan, direction, input, COUNT(input), (double[]){__VA_ARGS__},                    \
                 COUNT(((double[]){__VA_ARGS__}))))

static cufftHandle convolution(wgfftMode mode, unsigned flags, int batch, const float *filter,
                               size_t bytes) {
    cufftHandle plan;
    const int n = 4 / batch, taps = flags & WGFFT_FILTER_IS_SPECTRUM ? 4 : 2;
    OK(wgfftPlanConvolution(&plan, 1, &n, &taps, mode, flags, CUDA_R_32F, batch));
    OK(wgfftSetFilter(plan, filter, bytes));
    return plan;
}

TEST(convolutions_have_each_mode_and_flag) {
    const float signal[] = {1, 2, 4, 8}, taps[] = {1, 10, 2, 0}, delay[] = {1, 0, 0, -1, -1, 0};
    const cufftHandle plans[] = {
        convolution(WGFFT_FULL, 0, 1, taps, 8),
        convolution(WGFFT_SAME, 0, 1, taps, 8),
        convolution(WGFFT_VALID, WGFFT_CORRELATE, 1, taps, 8),
        convolution(WGFFT_CIRCULAR, WGFFT_FILTER_IS_SPECTRUM, 1, delay, sizeof delay),
        convolution(WGFFT_FULL, WGFFT_FILTER_PER_SIGNAL, 2, taps, sizeof taps),
    };
    GIVES(plans[0], CUFFT_FORWARD, signal, 1, 12, 24, 48, 80);
    GIVES(plans[1], CUFFT_FORWARD, signal, 1, 12, 24, 48);
    GIVES(plans[2], CUFFT_FORWARD, signal, 21, 42, 84);
    GIVES(plans[3], CUFFT_FORWARD, signal, 8, 1, 2, 4);
    GIVES(plans[4], CUFFT_FORWARD, signal, 1, 12, 20, 8, 16, 0);
    for (int i = 0; i < COUNT(plans); i++) {
        OK(cufftDestroy(plans[i]));
    }
}

TEST(each_call_uses_the_filter_that_was_set_before_it) {
    const int n = 2, taps = 1;
    const float signals[] = {1, 0, 0, 1, 1, 0, 0, 1}, first[] = {2, 0}, second[] = {0, 1};
    cufftComplex *data = upload(signals, sizeof signals),
                 *on_device = upload(second, sizeof second);
    cufftHandle plan;
    OK(wgfftPlanConvolution(&plan, 1, &n, &taps, WGFFT_SAME, 0, CUDA_C_32F, 1));
    RETURNS(CUFFT_INVALID_VALUE, cufftXtExec(plan, data, data, CUFFT_FORWARD));
    MENTIONS("wgfftSetFilter");
    RETURNS(CUFFT_INVALID_VALUE, wgfftSetFilter(plan, first, 4));
    OK(wgfftSetFilter(plan, first, sizeof first));
    RETURNS(CUFFT_INVALID_VALUE, cufftXtExec(plan, data, data, CUFFT_INVERSE));
    RETURNS(CUFFT_INVALID_TYPE, cufftExecC2C(plan, data, data, CUFFT_FORWARD));
    OK(cufftXtExec(plan, data, data, CUFFT_FORWARD));
    OK(wgfftSetFilter(plan, on_device, sizeof second));
    OK(cudaFree(on_device));
    OK(cufftXtExec(plan, &data[n], &data[n], CUFFT_FORWARD));
    float *actual = download(data, sizeof signals);
    EXPECT(error_of(actual, (double[]){2, 0, 0, 2, 0, 1, -1, 0}, 8) < TOLERANCE);
    free(actual);
    OK(cufftDestroy(plan));
    OK(cudaFree(data));
}

TEST(a_convolution_can_exceed_the_limit_on_memory) {
    if (!has_compute_shaders()) return;
    enum {
        POINTS = 12000,
        NUMBERS = 2 * POINTS
    };
    const char *wgsl = "@group(1) @binding(0) var<storage> gains: array<Real>;"
                       "fn scaled(x: Real, index: array<u32, 2>) -> Real {"
                       "    return x * gains[index[0]]; }";
    const int n = POINTS, taps = 2;
    const float filters[2][2] = {{1, 10}, {-3, 2}}, gains[] = {2, 5};
    float *signals = malloc(NUMBERS * sizeof *signals), *on_device = upload(gains, sizeof gains);
    double *expected = malloc(NUMBERS * sizeof *expected);
    fill_with_noise(signals, NUMBERS);
    for (int per_signal = 0; per_signal < 2; per_signal++) {
        for (int i = 0; i < NUMBERS; i++) {
            const float *filter = filters[per_signal * (i / POINTS)];
            const double earlier = i % POINTS > 0 ? signals[i - 1] : 0;
            expected[i] = (filter[0] * signals[i] + filter[1] * earlier) *
                          (per_signal ? gains[i / POINTS] : 1);
        }
        cufftHandle plan;
        const char *text;
        OK(wgfftSetMemoryLimit(POINTS * sizeof *signals));
        OK(wgfftPlanConvolution(&plan, 1, &n, &taps, WGFFT_SAME,
                                per_signal ? WGFFT_FILTER_PER_SIGNAL : 0, CUDA_R_32F, 2));
        if (per_signal) {
            OK(wgfftSetCallbacks(plan, wgsl, "scaled", NULL));
            OK(wgfftBindBuffer(plan, "gains", on_device, sizeof gains));
        }
        OK(wgfftSetMemoryLimit(0));
        OK(wgfftSetFilter(plan, filters, (1 + per_signal) * sizeof filters[0]));
        OK(wgfftGetPlanText(plan, &text));
        EXPECT(strstr(text, "trips: 1"));
        EXPECT(gives(plan, CUFFT_FORWARD, signals, NUMBERS, expected, NUMBERS));
        OK(cufftDestroy(plan));
    }
    OK(cudaFree(on_device));
    free(expected);
    free(signals);
}

TEST(a_dct_has_an_inverse_a_normalisation_and_a_layout) {
    const int n = 2;
    const wgfftBasis basis = WGFFT_DCT2, unknown = (wgfftBasis)8;
    const float samples[] = {3, 1}, modes[] = {8, 2 * sqrtf(2)}, strided[] = {3, 99, 1};
    cufftHandle plan;
    RETURNS(CUFFT_INVALID_VALUE, wgfftPlanR2R(&plan, 1, &n, &unknown, CUDA_R_32F, 1));
    RETURNS(CUFFT_INVALID_TYPE, wgfftPlanR2R(&plan, 1, &n, &basis, CUDA_C_32F, 1));
    OK(wgfftPlanR2R(&plan, 1, &n, &basis, CUDA_R_32F, 1));
    GIVES(plan, CUFFT_FORWARD, samples, 8, 2 * sqrt(2));
    GIVES(plan, CUFFT_INVERSE, modes, 12, 4);
    OK(wgfftSetNormalization(plan, WGFFT_NORM_BACKWARD));
    GIVES(plan, CUFFT_INVERSE, modes, 3, 1);
    OK(wgfftSetLayout(plan, &n, 2, 4, &n, 1, 2));
    GIVES(plan, CUFFT_FORWARD, strided, 8, 2 * sqrt(2));
    const char *text;
    OK(wgfftGetPlanText(plan, &text));
    EXPECT(strstr(text, "DCT-II"));
    OK(cufftDestroy(plan));
}

TEST(callbacks_read_their_buffers_when_a_call_runs) {
    if (!has_compute_shaders()) return;
    const char *wgsl = "@group(1) @binding(0) var<storage> gains: array<Real>;"
                       "fn scaled(z: vec2<Real>, index: array<u32, 2>) -> vec2<Real> { return z * "
                       "gains[index[0]]; }"
                       "fn shifted(z: vec2<Real>, index: array<u32, 2>) -> vec2<Real> { return z + "
                       "Real(index[1]); }";
    const float rows[] = {1, 0, 2, 0, 1, 0, 2, 0}, gains[] = {1, 10};
    float *memory = upload(gains, sizeof gains), *data = upload(rows, sizeof rows);
    cufftHandle plan;
    OK(cufftPlan1d(&plan, 2, CUFFT_C2C, 2));
    RETURNS(CUFFT_INVALID_VALUE, wgfftSetCallbacks(plan, "fn broken() { x; }", "broken", NULL));
    MENTIONS("fn broken(");
    GIVES(plan, CUFFT_FORWARD, rows, 3, 0, -1, 0, 3, 0, -1, 0);

    OK(wgfftSetCallbacks(plan, wgsl, "scaled", "shifted"));
    RETURNS(CUFFT_INVALID_VALUE, cufftXtExec(plan, data, data, CUFFT_FORWARD));
    MENTIONS("`gains`");
    RETURNS(CUFFT_INVALID_VALUE, wgfftBindBuffer(plan, "losses", memory, sizeof gains));
    OK(wgfftBindBuffer(plan, "gains", memory, sizeof gains));
    GIVES(plan, CUFFT_FORWARD, rows, 3, 0, 0, 1, 30, 0, -9, 1);
    OK(cudaMemset(memory, 0, sizeof(float)));
    GIVES(plan, CUFFT_INVERSE, rows, 0, 0, 1, 1, 30, 0, -9, 1);
    OK(cudaFree(memory));
    RETURNS(CUFFT_INVALID_VALUE, cufftXtExec(plan, data, data, CUFFT_FORWARD));

    OK(wgfftSetCallbacks(plan, NULL, NULL, NULL));
    GIVES(plan, CUFFT_FORWARD, rows, 3, 0, -1, 0, 3, 0, -1, 0);
    OK(cufftDestroy(plan));
    OK(cudaFree(data));
}

TEST(wisdom_outlives_a_reset) {
    if (!has_compute_shaders()) return;
    cufftHandle plan;
    const char *text;
    int count;
    RETURNS(CUFFT_INVALID_VALUE, wgfftSetMeasuringTime(-1));
    OK(wgfftSetMeasuringTime(0.02));
    OK(cufftPlan1d(&plan, 2, CUFFT_C2C, 1));
    OK(wgfftSetMeasuringTime(0));
    OK(wgfftExportWisdom(&text));
    OK(cudaDeviceReset());

    RETURNS(CUFFT_INVALID_VALUE, wgfftImportWisdom(text + 1, &count));
    RETURNS(CUFFT_INVALID_VALUE, wgfftImportWisdom(NULL, NULL));
    OK(wgfftImportWisdom(text, &count));
    EXPECT(count == 2);
    OK(cufftPlan1d(&plan, 2, CUFFT_C2C, 1));
    OK(wgfftGetPlanText(plan, &text));
    EXPECT(strstr(text, "stored wisdom"));
    const float line[] = {1, 0, 2, 0};
    GIVES(plan, CUFFT_INVERSE, line, 3, 0, -1, 0);
    OK(cudaDeviceReset());
}
