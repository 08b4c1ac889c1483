// What nearly every file of the addon includes. A build reads it once, for all of them.
#include <algorithm>
#include <cmath>
#include <functional>
#include <span>

#include "fields.h"
