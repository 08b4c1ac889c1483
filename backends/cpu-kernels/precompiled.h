// What nearly every kernel includes. A build with Clang reads it once, for all of them.
#include "common/simd.h"
#include "common/work.h"
