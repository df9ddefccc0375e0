/* Tests calls at arbitrary pointers, and that merging calls never changes a result. */

#include "harness.h"

/* This exceeds the largest buffer under WGFFT_TEST_LIMITS=small. */
enum {
    NUMBERS = 600000,
    BYTES = NUMBERS * sizeof(float)
};

typedef struct {
    cufftHandle handle;
    /* The number of floats that a call spans, in either placement and on either side. */
    int span;
} Plan;

/* A loop of calls. Positions and steps count floats. */
typedef struct {
    Plan plan;
    int direction, input, output, input_step, output_step;
} Loop;

static Plan make_plan(int n, cufftType type, int batch, int stride) {
    Plan plan = {.span = 2 * n * batch * stride + 2 * batch};
    int *embed = stride > 1 ? &n : NULL;
    OK(cufftPlanMany(&plan.handle, 1, &n, embed, stride, n * stride, embed, stride, n * stride,
                     type, batch));
    return plan;
}

/* Returns a step that makes the calls repeat, interleave, overlap, touch or lie apart. */
static int random_step(Plan plan) {
    const int steps[] = {0,    2,    3, plan.span / 2, plan.span - 2, plan.span, 2 * plan.span,
                         6789, 11000};
    return steps[random_below(COUNT(steps))] * (random_below(4) ? 1 : -1);
}

static Loop random_loop(Plan plan, int near) {
    Loop loop = {plan, random_below(2) ? CUFFT_FORWARD : CUFFT_INVERSE, near, 0, random_step(plan),
                 0};
    const int distances[] = {0, 0, plan.span, loop.input_step, -loop.input_step, 8, 30001};
    loop.output = near + distances[random_below(COUNT(distances))];
    loop.output_step = random_below(3) ? loop.input_step : random_step(plan);
    return loop;
}

static void run_loops(const Loop loops[2], int calls, float *memory, bool synchronises) {
    for (int call = 0; call < calls; call++) {
        for (const Loop *loop = loops; loop < loops + 2; loop++) {
            float *input = &memory[loop->input + call * loop->input_step];
            OK(cufftXtExec(loop->plan.handle, input,
                           &memory[loop->output + call * loop->output_step], loop->direction));
            if (synchronises) OK(cudaDeviceSynchronize());
        }
    }
}

TEST(loops_give_the_same_bits_with_and_without_synchronisation) {
    const Plan plans[] = {make_plan(16, CUFFT_C2C, 1, 1), make_plan(16, CUFFT_C2C, 3, 1),
                          make_plan(16, CUFFT_C2C, 1, 8), make_plan(16, CUFFT_R2C, 1, 1),
                          make_plan(16, CUFFT_C2R, 2, 1)};
    float *noise = malloc(BYTES), *memory[] = {allocate(DEVICE, BYTES), allocate(PINNED, BYTES)};
    fill_with_noise(noise, NUMBERS);
    for (int round = 0; round < 150; round++) {
        /* Under the small limits, the second buffer starts at this number. */
        const int near = (1 << 18) - (int)random_below(200), calls = 6 + (int)random_below(14);
        const Loop first = random_loop(plans[random_below(COUNT(plans))], near);
        const Loop loops[] = {first, random_loop(plans[random_below(COUNT(plans))],
                                                 random_below(2) ? first.output : near + 7000)};
        float *array = memory[round % 4 == 3];
        OK(cudaMemcpy(array, noise, BYTES, cudaMemcpyDefault));
        run_loops(loops, calls, array, true);
        float *expected = download(array, BYTES);
        OK(cudaMemcpy(array, noise, BYTES, cudaMemcpyDefault));
        run_loops(loops, calls, array, false);
        if (!holds(array, expected, BYTES)) {
            fprintf(stderr, "Round %d differs.\n", round);
            fail(__FILE__, __LINE__, "merged calls give the same result");
        }
        free(expected);
    }
    for (int i = 0; i < COUNT(plans); i++) {
        OK(cufftDestroy(plans[i].handle));
    }
    release(DEVICE, memory[0]);
    release(PINNED, memory[1]);
    free(noise);
}

/* Under the small limits, the second call of this loop lies in two buffers. */
TEST(a_call_across_two_buffers_gives_the_same_bits_in_a_loop) {
    enum {
        STEP = 4 * 2 * 3 * 4,
        FIRST = (1 << 18) - STEP - 8
    };
    int n[] = {2, 3, 3};
    Plan plan = {.span = STEP};
    OK(cufftPlanMany(&plan.handle, 3, n, NULL, 1, 0, NULL, 1, 0, CUFFT_C2R, 4));
    const Loop loops[] = {{plan, CUFFT_INVERSE, FIRST, FIRST, STEP, STEP},
                          {plan, CUFFT_INVERSE, 0, 0, STEP, STEP}};
    float *noise = malloc(BYTES);
    fill_with_noise(noise, NUMBERS);
    float *alone = upload(noise, BYTES), *merged = upload(noise, BYTES);
    run_loops(loops, 12, alone, true);
    run_loops(loops, 12, merged, false);
    OK(cudaMemcpy(noise, alone, BYTES, cudaMemcpyDeviceToHost));
    EXPECT(holds(merged, noise, BYTES));
    OK(cufftDestroy(plan.handle));
    OK(cudaFree(alone));
    OK(cudaFree(merged));
    free(noise);
}

/* Returns whether the memory holds `before`, except for `count` numbers from `first`. */
static bool is_unchanged_around(const float *memory, const float *before, int first, int count) {
    const int end = first + count;
    return holds(memory, before, first * sizeof *memory) &&
           holds(&memory[end], &before[end], (NUMBERS - end) * sizeof *memory);
}

TEST(a_batch_can_start_at_any_number_of_any_kind_of_memory) {
    enum {
        N = 16,
        BATCH = 9000,
        COUNT = 2 * N * BATCH
    };
    cufftHandle plan;
    OK(cufftPlan1d(&plan, N, CUFFT_C2C, BATCH));
    float *noise = malloc(BYTES), *arrays[PAGEABLE];
    fill_with_noise(noise, NUMBERS);
    for (MemoryKind kind = DEVICE; kind < PAGEABLE; kind++) {
        arrays[kind] = allocate(kind, BYTES);
    }
    for (int round = 0; round < 24; round++) {
        /* Each pair of kinds comes once. The other rounds are in place. */
        float *source = arrays[round % 4],
              *destination = arrays[round < 16 ? round / 4 : round % 4];
        const int input = 1 + (int)random_below(NUMBERS - COUNT - 1);
        const int output = round < 16 ? 1 + (int)random_below(NUMBERS - COUNT - 1) : input;
        OK(cudaMemcpy(source, noise, BYTES, cudaMemcpyDefault));
        OK(cudaMemcpy(destination, noise, BYTES, cudaMemcpyDefault));
        OK(cufftXtExec(plan, &source[input], &destination[output], CUFFT_INVERSE));
        EXPECT(holds_dft(&destination[output], &noise[input], N, BATCH, CUFFT_INVERSE));
        EXPECT(is_unchanged_around(destination, noise, output, COUNT));
        EXPECT(source == destination || holds(source, noise, BYTES));
    }
    for (MemoryKind kind = DEVICE; kind < PAGEABLE; kind++) {
        release(kind, arrays[kind]);
    }
    OK(cufftDestroy(plan));
    free(noise);
}

TEST(a_long_loop_transforms_each_line) {
    enum {
        N = 16,
        LINES = 6000
    };
    float *noise = malloc(BYTES);
    fill_with_noise(noise, NUMBERS);
    cufftComplex *input = upload(noise, BYTES), *output = allocate(DEVICE, BYTES);
    cufftHandle plan;
    OK(cufftPlan1d(&plan, N, CUFFT_C2C, 1));
    for (int line = 0; line < LINES; line++) {
        OK(cufftExecC2C(plan, &input[line * N], &output[line * N], CUFFT_FORWARD));
    }
    /* The calls that have been recorded outlive their plan. */
    OK(cufftDestroy(plan));
    EXPECT(holds_dft(output, noise, N, LINES, CUFFT_FORWARD));
    OK(cudaFree(input));
    OK(cudaFree(output));
    free(noise);
}
