/* What cuFFT lacks: convolution, DCT and DST, WGSL callbacks, printed plans and full error
 * messages.
 *
 * The plans here are ordinary handles. Run them with cufftXtExec, and free them with cufftDestroy.
 */

#ifndef WGFFT_H
#define WGFFT_H

#include "cufftXt.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Returns the cause of this thread's last error, from a cuda, cufft or wgfft function. The string
 * is empty before the first error, and stays valid until the next. */
const char *wgfftGetLastErrorMessage(void);

/* Gives a description of the plan's passes and kernels, for a call that is out of place. The string
 * stays valid until the plan is changed or destroyed. */
cufftResult wgfftGetPlanText(cufftHandle plan, const char **text);

/* Chooses whether later f64 plans may be emulated on a GPU that has no f64. Their relative error is
 * then at most 1e-13. This overrides the environment variable WGFFT_ALLOW_EMULATED_F64. */
void wgfftAllowEmulatedDouble(int allow);

/* Limits the device memory that each later plan may take for one transform, counting its arrays.
 * A transform that needs more, or that exceeds the device's largest buffer, goes through the device
 * in parts from host memory. The default is 0, which sets no limit. */
cufftResult wgfftSetMemoryLimit(size_t bytes);

/* Measuring. docs/wisdom.md says when stored results apply. */

/* Makes each later plan time candidate kernels on the device, for up to about this long. Half of
 * the time goes to each placement. The default is 0, with which a cost model chooses the kernels.
 */
cufftResult wgfftSetMeasuringTime(double seconds);

/* Gives what has been measured on the current device, or imported for it, as text to store. The
 * string stays valid until this thread's next export. */
cufftResult wgfftExportWisdom(const char **text);

/* Makes later plans on the current device use the kernels in an exported text. `count` may be null,
 * or gets the number of problems that the text has results for on this device. */
cufftResult wgfftImportWisdom(const char *text, int *count);

/* Convolution */

/* For a signal of n points and a filter of m, the result has n + m - 1, n, |n - m| + 1 or n points.
 * The first three are SciPy's modes. */
typedef enum wgfftMode {
    WGFFT_FULL,
    WGFFT_SAME,
    WGFFT_VALID,
    WGFFT_CIRCULAR
} wgfftMode;

/* The filter is reversed and conjugated. */
#define WGFFT_CORRELATE 1u
/* The filter is given as its unnormalised C2C or R2C, instead of as taps. */
#define WGFFT_FILTER_IS_SPECTRUM 2u
/* Each signal of the batch has a filter of its own. Otherwise they share one. */
#define WGFFT_FILTER_PER_SIGNAL 4u

/* Plans the convolution of `batch` packed arrays of the shape `n` with a filter of the shape
 * `filterN`. `type` is that of the signal and of the result. Run the plan with the direction
 * CUFFT_FORWARD. */
cufftResult wgfftPlanConvolution(cufftHandle *plan, int rank, const int *n, const int *filterN,
                                 wgfftMode mode, unsigned int flags, cudaDataType type, int batch);

/* Copies a packed filter from host or device memory, for the plan's later calls. Its elements have
 * the plan's type, but are complex in a spectrum, and f32 in an f16 plan. */
cufftResult wgfftSetFilter(cufftHandle plan, const void *filter, size_t bytes);

/* Cosine and sine transforms */

typedef enum wgfftBasis {
    WGFFT_DCT1,
    WGFFT_DCT2,
    WGFFT_DCT3,
    WGFFT_DCT4,
    WGFFT_DST1,
    WGFFT_DST2,
    WGFFT_DST3,
    WGFFT_DST4
} wgfftBasis;

/* Plans a transform of `batch` packed arrays, with a basis for each axis and SciPy's definitions.
 * `type` must be real. The direction CUFFT_INVERSE runs the inverse transform. */
cufftResult wgfftPlanR2R(cufftHandle *plan, int rank, const int *n, const wgfftBasis *bases,
                         cudaDataType type, int batch);

/* Options for any plan that has been made. Each of the three wgfftSet functions below plans again,
 * and may change the size of the work area. After an error, the plan is as it was. */

/* Sets the layout, with the meaning of cufftPlanMany's arguments. */
cufftResult wgfftSetLayout(cufftHandle plan, const int *inembed, int istride, int idist,
                           const int *onembed, int ostride, int odist);

/* The last three are NumPy's modes. For example, WGFFT_NORM_BACKWARD makes the inverse divide by
 * the number of points. A convolution has no normalisation. */
typedef enum wgfftNormalization {
    WGFFT_NORM_NONE,
    WGFFT_NORM_BACKWARD,
    WGFFT_NORM_ORTHO,
    WGFFT_NORM_FORWARD
} wgfftNormalization;

cufftResult wgfftSetNormalization(cufftHandle plan, wgfftNormalization normalization);

/* Passes each input through the function `load`, and each output through `store`, in both
 * directions. Either name may be null. The functions are in the module `wgsl`, and have this form:
 *
 *     fn name(value: T, index: array<u32, RANK + 1>) -> T
 *
 * T is `Real` or `vec2<Real>`, where `Real` is declared for you as f32 or f64. index[0] counts the
 * batch, even if that has one entry. A load may be called more than once for an element. */
cufftResult wgfftSetCallbacks(cufftHandle plan, const char *wgsl, const char *load,
                              const char *store);

/* Gives memory to a variable that the callbacks declare in @group(1). Give each variable an
 * allocation of its own from cudaMalloc. Each call reads it when that call runs. */
cufftResult wgfftBindBuffer(cufftHandle plan, const char *name, void *memory, size_t bytes);

#ifdef __cplusplus
}
#endif

#endif
