/* Usage: tests [NAME]...
 * Runs the named tests, or without a name all that are not separate. It stops at the first failure.
 */

#include "harness.h"

#include <unistd.h>

typedef struct {
    const char *name;
    void (*run)(void);
    bool runs_by_default;
} Test;

static Test tests[256];
static int test_count;
static _Thread_local unsigned long long random_state;

void register_test(const char *name, void (*test)(void), bool runs_by_default) {
    tests[test_count++] = (Test){name, test, runs_by_default};
}

void fail(const char *file, int line, const char *what) {
    fprintf(stderr, "%s:%d: failed: %s\nThe last error was: %s\n", file, line, what,
            wgfftGetLastErrorMessage());
    _exit(1);
}

void expect_code(const char *file, int line, const char *call, int actual, int expected) {
    if (actual != expected) {
        fprintf(stderr, "The call returned %d instead of %d.\n", actual, expected);
        fail(file, line, call);
    }
}

bool has_compute_shaders(void) {
    const bool is_raster = getenv("WGFFT_TEST_RASTER") != NULL;
    if (is_raster) fprintf(stderr, "SKIPPED: the device has no compute shaders\n");
    return !is_raster;
}

void seed(unsigned value) { random_state = value; }

size_t random_below(size_t limit) {
    random_state = random_state * 6364136223846793005ull + 1442695040888963407ull;
    return (size_t)(random_state >> 33) % limit;
}

void fill_with_noise(float *numbers, size_t count) {
    for (size_t i = 0; i < count; i++) {
        numbers[i] = (float)random_below(1 << 24) / (1 << 24) - 0.5f;
    }
}

void fill_with_bytes(void *memory, size_t bytes) {
    for (size_t i = 0; i < bytes; i++) {
        ((unsigned char *)memory)[i] = (unsigned char)random_below(256);
    }
}

void *allocate(MemoryKind kind, size_t bytes) {
    void *memory = kind == REGISTERED || kind == PAGEABLE ? malloc(bytes) : NULL;
    if (kind == DEVICE) OK(cudaMalloc(&memory, bytes));
    if (kind == PINNED) OK(cudaHostAlloc(&memory, bytes, cudaHostAllocMapped));
    if (kind == REGISTERED) OK(cudaHostRegister(memory, bytes, cudaHostRegisterMapped));
    if (kind == MANAGED) OK(cudaMallocManaged(&memory, bytes, cudaMemAttachGlobal));
    return memory;
}

void release(MemoryKind kind, void *memory) {
    if (kind == DEVICE || kind == MANAGED) OK(cudaFree(memory));
    if (kind == PINNED) OK(cudaFreeHost(memory));
    if (kind == REGISTERED) OK(cudaHostUnregister(memory));
    if (kind == REGISTERED || kind == PAGEABLE) free(memory);
}

void *upload(const void *data, size_t bytes) {
    void *memory = allocate(DEVICE, bytes);
    OK(cudaMemcpy(memory, data, bytes, cudaMemcpyHostToDevice));
    return memory;
}

void *download(const void *memory, size_t bytes) {
    void *copy = malloc(bytes);
    OK(cudaMemcpy(copy, memory, bytes, cudaMemcpyDefault));
    return copy;
}

bool holds(const void *memory, const void *expected, size_t bytes) {
    void *actual = download(memory, bytes);
    const bool is_equal = memcmp(actual, expected, bytes) == 0;
    free(actual);
    return is_equal;
}

static void transform_line(double2 *line, size_t stride, int n, const double2 *roots,
                           double2 *sums) {
    for (int k = 0; k < n; k++) {
        double real = 0, imaginary = 0;
        for (int j = 0, root = 0; j < n; j++, root = (root + k) % n) {
            real += line[j * stride].x * roots[root].x - line[j * stride].y * roots[root].y;
            imaginary += line[j * stride].x * roots[root].y + line[j * stride].y * roots[root].x;
        }
        sums[k] = make_double2(real, imaginary);
    }
    for (int k = 0; k < n; k++) {
        line[k * stride] = sums[k];
    }
}

double *direct_dft(const float *input, int rank, const int *n, int batch, int direction) {
    size_t points = batch, stride = 1;
    for (int axis = 0; axis < rank; axis++) {
        points *= n[axis];
    }
    double2 *data = malloc(points * sizeof *data);
    for (size_t i = 0; i < points; i++) {
        data[i] = make_double2(input[2 * i], input[2 * i + 1]);
    }
    for (int axis = rank - 1; axis >= 0; stride *= n[axis--]) {
        double2 *roots = malloc(2 * n[axis] * sizeof *roots);
        for (int k = 0; k < n[axis]; k++) {
            const double angle = direction * 2 * M_PI * k / n[axis];
            roots[k] = make_double2(cos(angle), sin(angle));
        }
        for (size_t first = 0; first < points; first++) {
            if (first / stride % n[axis] == 0)
                transform_line(&data[first], stride, n[axis], roots, &roots[n[axis]]);
        }
        free(roots);
    }
    return (double *)data;
}

double error_of(const float *actual, const double *expected, size_t count) {
    double difference = 0, reference = 0;
    for (size_t i = 0; i < count; i++) {
        difference += pow(actual[i] - expected[i], 2);
        reference += pow(expected[i], 2);
    }
    return sqrt(difference / reference);
}

bool holds_dft(const void *memory, const float *input, int n, int batch, int direction) {
    const size_t count = 2 * (size_t)n * batch;
    float *actual = download(memory, count * sizeof *actual);
    double *expected = direct_dft(input, 1, &n, batch, direction);
    const double error = error_of(actual, expected, count);
    free(actual);
    free(expected);
    return error < TOLERANCE;
}

static void run(Test test) {
    fprintf(stderr, "test %s\n", test.name);
    seed(1);
    test.run();
}

int main(int count, char **names) {
    for (int i = 0; i < test_count && count == 1; i++) {
        if (tests[i].runs_by_default) run(tests[i]);
    }
    for (int named = 1; named < count; named++) {
        int i = 0;
        while (i < test_count && strcmp(tests[i].name, names[named]) != 0) {
            i++;
        }
        if (i == test_count) fail(__FILE__, __LINE__, "a test has this name");
        run(tests[i]);
    }
}
