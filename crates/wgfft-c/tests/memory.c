/* Tests allocations, copies and fills. */

#include <stdint.h>

#include "harness.h"

/* This exceeds the largest buffer under WGFFT_TEST_LIMITS=small. */
enum {
    BYTES = 2500000,
    KINDS = PAGEABLE + 1
};

/* Rows of bytes in one of the arrays. */
typedef struct {
    int array;
    size_t offset, pitch;
} Rows;

/* Returns a size of any magnitude up to `limit`, which is a multiple of `unit`. */
static size_t random_size(size_t limit, size_t unit) {
    return random_below((limit >> random_below(random_below(20) + 1)) + 1) / unit * unit;
}

static Rows random_rows(int array_count, size_t width, size_t height, size_t unit) {
    const size_t pitch = width + random_size(BYTES / height - width, unit);
    const size_t offset = random_below(BYTES - (height - 1) * pitch - width + 1) / unit * unit;
    return (Rows){(int)random_below(array_count), offset, pitch};
}

/* Makes one random copy or fill in the arrays, and the same in their models. */
static void change_randomly(char **arrays, char **models, cudaStream_t stream) {
    const size_t unit = (size_t)1 << (2 * random_below(3));
    const size_t height = random_below(2) ? 1 : 1 + random_size(2000, 1);
    const size_t width = unit + random_size(BYTES / height - unit, unit);
    const Rows to = random_rows(KINDS + 1, width, height, unit),
               from = random_rows(KINDS + 1, width, height, unit);
    char *destination = &arrays[to.array][to.offset], *source = &arrays[from.array][from.offset];
    const bool is_fill = to.array == from.array, is_async = random_below(2);
    const int value = (int)random_below(256);
    if (is_fill && to.array == PAGEABLE) return;
    if (is_fill && height == 1) {
        OK(is_async ? cudaMemsetAsync(destination, value, width, stream)
                    : cudaMemset(destination, value, width));
    } else if (is_fill) {
        OK(is_async ? cudaMemset2DAsync(destination, to.pitch, value, width, height, stream)
                    : cudaMemset2D(destination, to.pitch, value, width, height));
    } else if (height == 1) {
        OK(is_async ? cudaMemcpyAsync(destination, source, width, cudaMemcpyDefault, stream)
                    : cudaMemcpy(destination, source, width, cudaMemcpyDefault));
    } else if (is_async) {
        OK(cudaMemcpy2DAsync(destination, to.pitch, source, from.pitch, width, height,
                             cudaMemcpyDefault, stream));
    } else {
        OK(cudaMemcpy2D(destination, to.pitch, source, from.pitch, width, height,
                        cudaMemcpyDefault));
    }
    for (size_t row = 0; row < height; row++) {
        char *model = &models[to.array][to.offset + row * to.pitch];
        is_fill ? memset(model, value, width)
                : memcpy(model, &models[from.array][from.offset + row * from.pitch], width);
    }
}

TEST(random_copies_and_fills_match_a_model) {
    /* There is an array of each kind, and a second one on the device. */
    char *arrays[KINDS + 1], *models[KINDS + 1];
    cudaStream_t stream;
    OK(cudaStreamCreate(&stream));
    for (int i = 0; i <= KINDS; i++) {
        arrays[i] = allocate((MemoryKind)(i % KINDS), BYTES);
        models[i] = malloc(BYTES);
    }
    for (int round = 0; round < 8; round++) {
        for (int i = 0; i <= KINDS; i++) {
            fill_with_bytes(models[i], BYTES);
            OK(cudaMemcpy(arrays[i], models[i], BYTES, cudaMemcpyDefault));
        }
        for (int change = 0; change < 40; change++) {
            change_randomly(arrays, models, stream);
        }
        OK(cudaStreamSynchronize(stream));
        for (int i = 0; i <= KINDS; i++) {
            EXPECT(holds(arrays[i], models[i], BYTES));
        }
    }
    for (int i = 0; i <= KINDS; i++) {
        release((MemoryKind)(i % KINDS), arrays[i]);
        free(models[i]);
    }
    OK(cudaStreamDestroy(stream));
}

TEST(a_copy_can_stay_within_one_allocation) {
    char text[] = "abcdefghij", *memory = upload(text, sizeof text);
    OK(cudaMemcpy(&memory[7], &memory[1], 3, cudaMemcpyDeviceToDevice));
    EXPECT(holds(memory, "abcdefgbcd", sizeof text));
    OK(cudaFree(memory));
}

TEST(pageable_memory_can_be_reused_as_soon_as_a_copy_returns) {
    int *memory = allocate(DEVICE, 100 * sizeof(int)), expected[100];
    for (int i = 0; i < 100; i++) {
        expected[i] = i;
        OK(cudaMemcpyAsync(&memory[i], &i, sizeof i, cudaMemcpyHostToDevice, 0));
    }
    EXPECT(holds(memory, expected, sizeof expected));
    OK(cudaFree(memory));
}

TEST(the_host_sees_a_result_in_its_own_memory_without_a_copy) {
    enum {
        N = 16,
        BATCH = 3,
        COUNT = 2 * N * BATCH
    };
    int n = N;
    cufftHandle plan;
    OK(cufftPlan1d(&plan, N, CUFFT_C2C, BATCH));
    for (MemoryKind kind = PINNED; kind <= MANAGED; kind++) {
        float *on_host = allocate(kind, COUNT * sizeof(float));
        void *on_device;
        OK(cudaHostGetDevicePointer(&on_device, on_host, 0));
        for (int frame = 0; frame < 3; frame++) {
            fill_with_noise(on_host, COUNT);
            double *expected = direct_dft(on_host, 1, &n, BATCH, CUFFT_FORWARD);
            OK(cufftExecC2C(plan, on_device, on_device, CUFFT_FORWARD));
            OK(cudaDeviceSynchronize());
            EXPECT(error_of(on_host, expected, COUNT) < TOLERANCE);
            free(expected);
        }
        release(kind, on_host);
    }
    OK(cufftDestroy(plan));
}

TEST(a_pitch_is_aligned) {
    void *memory;
    size_t pitch;
    OK(cudaMallocPitch(&memory, &pitch, 600, 3));
    EXPECT(pitch == 1024 && (uintptr_t)memory % 512 == 0);
    OK(cudaMemset(memory, 0, 3 * pitch));
    RETURNS(cudaErrorInvalidValue, cudaMemset(memory, 0, 3 * pitch + 1));
    OK(cudaFree(memory));
}

TEST(a_pointer_tells_its_kind) {
    const cudaMemoryType types[] = {cudaMemoryTypeDevice, cudaMemoryTypeHost, cudaMemoryTypeHost,
                                    cudaMemoryTypeManaged, cudaMemoryTypeUnregistered};
    for (MemoryKind kind = DEVICE; kind <= PAGEABLE; kind++) {
        char *memory = allocate(kind, 100);
        cudaPointerAttributes attributes;
        unsigned flags = 0;
        OK(cudaPointerGetAttributes(&attributes, &memory[99]));
        EXPECT(attributes.type == types[kind] &&
               attributes.device == (kind == PAGEABLE ? cudaInvalidDeviceId : 0));
        EXPECT(attributes.hostPointer == (kind == DEVICE ? NULL : &memory[99]));
        const bool is_pinned = types[kind] == cudaMemoryTypeHost;
        RETURNS(is_pinned ? cudaSuccess : cudaErrorInvalidValue, cudaHostGetFlags(&flags, memory));
        EXPECT(flags == (is_pinned ? cudaHostAllocMapped : 0));
        if (kind == MANAGED) OK(cudaMemPrefetchAsync(memory, 100, cudaCpuDeviceId, NULL));
        release(kind, memory);
    }
}

TEST(free_memory_follows_the_allocations) {
    size_t before, during, after, total;
    OK(cudaMemGetInfo(&before, &total));
    void *memory;
    OK(cudaMallocAsync(&memory, 1 << 20, 0));
    OK(cudaMemsetAsync(memory, 1, 1 << 20, 0));
    OK(cudaMemGetInfo(&during, &total));
    OK(cudaFreeAsync(memory, 0));
    OK(cudaMemGetInfo(&after, &total));
    OK(cudaDeviceSynchronize());
    cudaDeviceProp properties;
    OK(cudaGetDeviceProperties(&properties, 0));
    EXPECT(before - during == 1 << 20 && after == before && before <= total);
    EXPECT(properties.totalGlobalMem == total && properties.name[0] && properties.canMapHostMemory);
}

/* The batch spans more than the largest buffer of any driver, and one entry lies across each GiB.
 */
SEPARATE_TEST(an_allocation_can_exceed_every_buffer) {
    enum {
        N = 16,
        BATCH = 4,
        DISTANCE = 1 << 27,
        FIRST = DISTANCE - N / 2
    };
    float input[BATCH][2 * N];
    fill_with_noise(&input[0][0], BATCH * 2 * N);
    cufftComplex *memory = allocate(DEVICE, ((size_t)BATCH * DISTANCE + N) * sizeof *memory);
    for (size_t i = 0; i < BATCH; i++) {
        OK(cudaMemcpy(&memory[FIRST + i * DISTANCE], input[i], sizeof input[i],
                      cudaMemcpyHostToDevice));
    }
    int n = N;
    cufftHandle plan;
    OK(cufftPlanMany(&plan, 1, &n, &n, 1, DISTANCE, &n, 1, DISTANCE, CUFFT_C2C, BATCH));
    OK(cufftExecC2C(plan, &memory[FIRST], &memory[FIRST], CUFFT_FORWARD));
    for (size_t i = 0; i < BATCH; i++) {
        EXPECT(holds_dft(&memory[FIRST + i * DISTANCE], input[i], N, 1, CUFFT_FORWARD));
    }
    OK(cufftDestroy(plan));
    OK(cudaFree(memory));
}

/* Whole entries lie in each of the buffers, so they are transformed where they are. */
SEPARATE_TEST(a_batch_can_span_several_buffers) {
    enum {
        N = 16,
        BATCH = 9,
        DISTANCE = 1 << 26
    };
    float input[BATCH][2 * N];
    fill_with_noise(&input[0][0], BATCH * 2 * N);
    const size_t pitch = DISTANCE * sizeof(cufftComplex);
    cufftComplex *memory = allocate(DEVICE, (BATCH - 1) * pitch + sizeof input[0]);
    int n = N;
    cufftHandle plan;
    OK(cufftPlanMany(&plan, 1, &n, &n, 1, DISTANCE, &n, 1, DISTANCE, CUFFT_C2C, BATCH));
    for (int direction = CUFFT_FORWARD; direction <= CUFFT_INVERSE; direction += 2) {
        OK(cudaMemcpy2D(memory, pitch, input, sizeof input[0], sizeof input[0], BATCH,
                        cudaMemcpyHostToDevice));
        OK(cufftExecC2C(plan, memory, memory, direction));
        for (size_t i = 0; i < BATCH; i++) {
            EXPECT(holds_dft(&memory[i * DISTANCE], input[i], N, 1, direction));
        }
    }
    OK(cufftDestroy(plan));
    OK(cudaFree(memory));
}
