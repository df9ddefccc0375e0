/* Smooths a signal with a convolution plan from wgfft.h. The padding, both transforms, the product
 * and the cropping run in one dispatch. */

#include <wgfft.h>

#include "smoothing.h"

int main(int count, char **words) {
    const Arguments arguments = start(count, words, 0);
    float signal[SAMPLES], taps[TAPS], smoothed[SAMPLES], *data;
    make_problem(signal, taps);

    cufftHandle plan;
    const int n = SAMPLES, filter_n = TAPS;
    CHECK(wgfftPlanConvolution(&plan, 1, &n, &filter_n, WGFFT_SAME, 0, CUDA_R_32F, 1));
    CHECK(wgfftSetFilter(plan, taps, sizeof taps));
    CHECK(cudaMalloc((void **)&data, sizeof signal));

    CHECK(cudaMemcpy(data, signal, sizeof signal, cudaMemcpyHostToDevice));
    CHECK(cufftXtExec(plan, data, data, CUFFT_FORWARD));
    CHECK(cudaMemcpy(smoothed, data, sizeof smoothed, cudaMemcpyDeviceToHost));

    const char *text;
    CHECK(wgfftGetPlanText(plan, &text));
    puts(text);
    check_smoothed(signal, taps, smoothed);
    save(arguments, smoothed, sizeof smoothed);
    CHECK(cufftDestroy(plan));
    CHECK(cudaFree(data));
}
