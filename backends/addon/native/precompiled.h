// What nearly every file of the addon and of a backend's host includes. A build reads it once for them all.
#include <algorithm>
#include <cmath>
#include <functional>
#include <span>

#include "fields.h"
