/* The problem that the two convolution examples solve: 50 samples, smoothed with 11 taps. */

#include "common.h"

enum {
    SAMPLES = 50,
    TAPS = 11
};

static void make_problem(float *signal, float *taps) {
    for (int i = 0; i < SAMPLES; i++) {
        signal[i] = noise() + 0.5f;
    }
    /* The filter is a triangle whose taps add up to 1. */
    for (int i = 0; i < TAPS; i++) {
        taps[i] = (float)(i < TAPS / 2 ? i + 1 : TAPS - i) / 36;
    }
}

static void check_smoothed(const float *signal, const float *taps, const float *smoothed) {
    Error error = {0, 0};
    for (int k = 0; k < SAMPLES; k++) {
        double sum = 0;
        for (int j = 0; j < TAPS; j++) {
            const int i = k + TAPS / 2 - j;
            if (i >= 0 && i < SAMPLES) sum += taps[j] * signal[i];
        }
        compare(&error, make_cuComplex(smoothed[k], 0), make_cuDoubleComplex(sum, 0));
    }
    printf("checked against the direct sum: relative error %.1e\n",
           check("the convolution", error));
}
