/* Plans whose types are given as cudaDataType, which adds f16.
 *
 * An f16 transform may have any length. It computes in f32, and rounds only its result. */

#ifndef _CUFFTXT_H_
#define _CUFFTXT_H_

#include "cufft.h"

typedef enum cufftXtWorkAreaPolicy_t {
    CUFFT_WORKAREA_MINIMAL,
    CUFFT_WORKAREA_USER,
    CUFFT_WORKAREA_PERFORMANCE
} cufftXtWorkAreaPolicy;

#ifdef __cplusplus
extern "C" {
#endif

cufftResult cufftXtMakePlanMany(cufftHandle plan, int rank, long long *n, long long *inembed,
                                long long istride, long long idist, cudaDataType inputtype,
                                long long *onembed, long long ostride, long long odist,
                                cudaDataType outputtype, long long batch, size_t *workSize,
                                cudaDataType executiontype);
cufftResult cufftXtGetSizeMany(cufftHandle plan, int rank, long long *n, long long *inembed,
                               long long istride, long long idist, cudaDataType inputtype,
                               long long *onembed, long long ostride, long long odist,
                               cudaDataType outputtype, long long batch, size_t *workSize,
                               cudaDataType executiontype);

/* wgfft has only one policy, so this only stores the size of the plan's work area, if it has been
 * made. */
cufftResult cufftXtSetWorkAreaPolicy(cufftHandle plan, cufftXtWorkAreaPolicy policy,
                                     size_t *workSize);

/* Runs a plan of any type, including those of wgfft.h. An R2C or a C2R ignores the direction. */
cufftResult cufftXtExec(cufftHandle plan, void *idata, void *odata, int direction);

#ifdef __cplusplus
}
#endif

#endif
