// What nearly every kernel includes, precompiled.
#include "cpu-kernels/common/simd.h"
#include "cpu-kernels/common/work.h"
