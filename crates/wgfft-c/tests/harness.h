/* Declares tests, and what they share. scripts/test-c builds and runs them. */

#ifndef HARNESS_H
#define HARNESS_H

#include <stdbool.h>
#include <stdio.h>
#include <wgfft.h>

#ifdef __cplusplus
extern "C" {
#endif

#define DECLARE_TEST(name, runs_by_default)                                                        \
    static void name(void);                                                                        \
    __attribute__((constructor)) static void register_##name(void) {                               \
        register_test(#name, name, runs_by_default);                                               \
    }                                                                                              \
    static void name(void)

#define TEST(name) DECLARE_TEST(name, true)

/* Such a test runs only if it is named, because it is slow, or needs a certain driver or a process
 * of its own.
 */
#define SEPARATE_TEST(name) DECLARE_TEST(name, false)

#define EXPECT(condition) ((condition) ? (void)0 : fail(__FILE__, __LINE__, #condition))
#define RETURNS(code, call) expect_code(__FILE__, __LINE__, #call, (int)(call), (int)(code))
#define OK(call) RETURNS(0, call)
#define MENTIONS(text) EXPECT(strstr(wgfftGetLastErrorMessage(), text))
#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))

void register_test(const char *name, void (*test)(void), bool runs_by_default);
__attribute__((noreturn)) void fail(const char *file, int line, const char *what);
void expect_code(const char *file, int line, const char *call, int actual, int expected);

/* Returns false, and says so, if the device has no compute shaders. */
bool has_compute_shaders(void);

/* Each test starts with the same seed, on each of its threads. */
void seed(unsigned value);
size_t random_below(size_t limit);
void fill_with_noise(float *numbers, size_t count);
void fill_with_bytes(void *memory, size_t bytes);

typedef enum {
    DEVICE,
    PINNED,
    REGISTERED,
    MANAGED,
    PAGEABLE
} MemoryKind;

void *allocate(MemoryKind kind, size_t bytes);
void release(MemoryKind kind, void *memory);
void *upload(const void *data, size_t bytes);
/* The caller frees the result. */
void *download(const void *memory, size_t bytes);
bool holds(const void *memory, const void *expected, size_t bytes);

/* Transforms `batch` packed complex arrays by the definition. The caller frees the result. */
double *direct_dft(const float *input, int rank, const int *n, int batch, int direction);
/* Returns the relative L2 error. */
double error_of(const float *actual, const double *expected, size_t count);
/* Returns whether `memory` holds the 1-D transforms of `input`. */
bool holds_dft(const void *memory, const float *input, int n, int batch, int direction);

#define TOLERANCE 1e-6

#ifdef __cplusplus
}
#endif

#endif
