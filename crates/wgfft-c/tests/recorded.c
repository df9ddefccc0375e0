/* Replays the calls that were recorded from cuFFT. tests/data/README.md describes them. */

#include "harness.h"

typedef struct {
    cufftType type;
    int rank, n[3], batch, inembed[3], istride, idist, onembed[3], ostride, odist;
    bool has_embeds, inverse, in_place;
    /* The offset and the length of each array in the data file, in bytes. */
    size_t input[2], output[2];
} Call;

static Call calls[] = {
#include "recorded_calls.inc"
};

static bool is_double(cufftType type) {
    return type == CUFFT_Z2Z || type == CUFFT_D2Z || type == CUFFT_Z2D;
}

static cufftResult execute(const Call *call, cufftHandle plan, void *input, void *output) {
    const int direction = call->inverse ? CUFFT_INVERSE : CUFFT_FORWARD;
    switch (call->type) {
    case CUFFT_C2C:
        return cufftExecC2C(plan, input, output, direction);
    case CUFFT_R2C:
        return cufftExecR2C(plan, input, output);
    case CUFFT_C2R:
        return cufftExecC2R(plan, input, output);
    case CUFFT_Z2Z:
        return cufftExecZ2Z(plan, input, output, direction);
    case CUFFT_D2Z:
        return cufftExecD2Z(plan, input, output);
    default:
        return cufftExecZ2D(plan, input, output);
    }
}

static char *read_recorded(const size_t place[2]) {
    char *bytes = malloc(place[1]);
    FILE *file = fopen(RECORDED_DATA, "rb");
    EXPECT(file && fseek(file, (long)place[0], SEEK_SET) == 0 &&
           fread(bytes, place[1], 1, file) == 1);
    fclose(file);
    return bytes;
}

static double number(const Call *call, const char *array, size_t offset) {
    return is_double(call->type) ? *(const double *)&array[offset] : *(const float *)&array[offset];
}

/* Returns the error of the elements that the layout addresses, and gives them their old bytes
 * again. */
static double take_output(const Call *call, char *after, const char *before) {
    const size_t scalar = is_double(call->type) ? 8 : 4;
    const size_t element = call->type == CUFFT_C2R || call->type == CUFFT_Z2D ? scalar : 2 * scalar;
    char *expected = read_recorded(call->output);
    double difference = 0, reference = 0;
    for (size_t at = 0; at < call->output[1]; at += scalar) {
        if (!isnan(number(call, expected, at - at % element))) {
            difference += pow(number(call, after, at) - number(call, expected, at), 2);
            reference += pow(number(call, expected, at), 2);
            memcpy(&after[at], &before[at], scalar);
        }
    }
    free(expected);
    return sqrt(difference / reference);
}

/* The input and the output are parts of one allocation, and nothing else in it may change. */
static void replay(Call *call, MemoryKind kind, double f64_tolerance) {
    const size_t output_at = call->in_place ? 0 : (call->input[1] + 15) / 16 * 16;
    const size_t output_end = output_at + call->output[1];
    const size_t bytes = output_end > call->input[1] ? output_end : call->input[1];
    char *before = malloc(bytes), *input = read_recorded(call->input),
         *memory = allocate(kind, bytes);
    fill_with_bytes(before, bytes);
    memcpy(before, input, call->input[1]);
    OK(cudaMemcpy(memory, before, bytes, cudaMemcpyDefault));

    cufftHandle plan;
    int *inembed = call->has_embeds ? call->inembed : NULL,
        *onembed = call->has_embeds ? call->onembed : NULL;
    OK(cufftPlanMany(&plan, call->rank, call->n, inembed, call->istride, call->idist, onembed,
                     call->ostride, call->odist, call->type, call->batch));
    OK(execute(call, plan, memory, &memory[output_at]));
    char *after = download(memory, bytes);
    const double error = take_output(call, &after[output_at], &before[output_at]);
    if (!(error < (is_double(call->type) ? f64_tolerance : TOLERANCE)) ||
        memcmp(after, before, bytes) != 0) {
        fprintf(stderr, "Call %d has the error %.1e.\n", (int)(call - calls) + 1, error);
        fail(__FILE__, __LINE__, "the output is right, and nothing else is written");
    }
    OK(cufftDestroy(plan));
    release(kind, memory);
    free(before);
    free(input);
    free(after);
}

SEPARATE_TEST(all_recorded_calls_match) {
    EXPECT(COUNT(calls) == 100);
    for (int i = 0; i < COUNT(calls); i++) {
        replay(&calls[i], DEVICE, 4e-15);
    }
}

TEST(some_recorded_calls_match_in_each_kind_of_memory) {
    for (int i = 0; i < 24; i++) {
        if (!is_double(calls[i].type)) replay(&calls[i], (MemoryKind)(i % PAGEABLE), 0);
    }
}

/* This needs a device that has compute shaders and no f64. */
SEPARATE_TEST(f64_is_emulated_only_on_request) {
    cufftHandle plan;
    unsetenv("WGFFT_ALLOW_EMULATED_F64");
    RETURNS(CUFFT_NOT_SUPPORTED, cufftPlan1d(&plan, 4, CUFFT_Z2Z, 1));
    MENTIONS("wgfftAllowEmulatedDouble");
    setenv("WGFFT_ALLOW_EMULATED_F64", "1", 1);
    OK(cufftPlan1d(&plan, 4, CUFFT_Z2Z, 1));
    wgfftAllowEmulatedDouble(0);
    RETURNS(CUFFT_NOT_SUPPORTED, cufftPlan1d(&plan, 4, CUFFT_Z2Z, 1));
    unsetenv("WGFFT_ALLOW_EMULATED_F64");
    wgfftAllowEmulatedDouble(1);
    const cufftType types[] = {CUFFT_Z2Z, CUFFT_D2Z, CUFFT_Z2D};
    for (int t = 0; t < COUNT(types); t++) {
        Call *call = calls;
        while (call->type != types[t] || call->rank > 1) {
            EXPECT(++call < calls + COUNT(calls));
        }
        replay(call, DEVICE, 1e-13);
    }
}
