/* Plans whose types are given as cudaDataType, which adds f16.
 *
 * An f16 transform may have any length. It computes in f32, and rounds only its result. */

#ifndef _CUFFTXT_H_
#define _CUFFTXT_H_

#include "cufft.h"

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

/* Runs a plan of any type, including those of wgfft.h. */
cufftResult cufftXtExec(cufftHandle plan, void *idata, void *odata, int direction);

#ifdef __cplusplus
}
#endif

#endif
