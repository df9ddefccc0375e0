/* Many programs include this header without using it. wgfft has none of CUDA's device code. */

#include "cuda_runtime.h"
