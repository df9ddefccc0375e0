/* CUDA declares some of the runtime's types in a header of this name. */

#include "driver_types.h"
