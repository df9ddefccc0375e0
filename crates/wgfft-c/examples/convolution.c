/* Smooths a signal with cuFFT's calls alone. The spectra are multiplied on the host, where a CUDA
 * program would use a kernel. fused_convolution.c does the same without those transfers. */

#include "smoothing.h"

/* The padding keeps the circular convolution from wrapping around into the samples. */
enum {
    PADDED = 56,
    BINS = PADDED / 2 + 1
};

int main(int count, char **words) {
    const Arguments arguments = start(count, words, 0);
    /* The signal and the filter form a batch of two. */
    float rows[2][PADDED] = {{0}};
    make_problem(rows[0], rows[1]);

    cufftHandle forward, inverse;
    cufftReal *device_rows;
    cufftComplex *device_spectra, spectra[2][BINS];
    CHECK(cufftPlan1d(&forward, PADDED, CUFFT_R2C, 2));
    CHECK(cufftPlan1d(&inverse, PADDED, CUFFT_C2R, 1));
    CHECK(cudaMalloc((void **)&device_rows, sizeof rows));
    CHECK(cudaMalloc((void **)&device_spectra, sizeof spectra));

    CHECK(cudaMemcpy(device_rows, rows, sizeof rows, cudaMemcpyHostToDevice));
    CHECK(cufftExecR2C(forward, device_rows, device_spectra));
    CHECK(cudaMemcpy(spectra, device_spectra, sizeof spectra, cudaMemcpyDeviceToHost));
    for (int k = 0; k < BINS; k++) {
        const cufftComplex product = cuCmulf(spectra[0][k], spectra[1][k]);
        spectra[0][k] = make_cuComplex(product.x / PADDED, product.y / PADDED);
    }
    CHECK(cudaMemcpy(device_spectra, spectra[0], sizeof spectra[0], cudaMemcpyHostToDevice));
    CHECK(cufftExecC2R(inverse, device_spectra, device_rows));
    float smoothed[SAMPLES];
    CHECK(cudaMemcpy(smoothed, &device_rows[TAPS / 2], sizeof smoothed, cudaMemcpyDeviceToHost));

    check_smoothed(rows[0], rows[1], smoothed);
    save(arguments, smoothed, sizeof smoothed);
    CHECK(cufftDestroy(forward));
    CHECK(cufftDestroy(inverse));
    CHECK(cudaFree(device_rows));
    CHECK(cudaFree(device_spectra));
}
