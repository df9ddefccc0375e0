/* Many programs include this header without using it. wgfft has none of CUDA's driver API. */

#include "cuda_runtime.h"

#define CUDA_VERSION CUDART_VERSION
