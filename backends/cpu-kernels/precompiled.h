// What nearly every kernel includes. A build reads it once, for all of them.
#include "common/load_store.h"
#include "common/work.h"
