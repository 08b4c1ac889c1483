// Joins the instructions that one pass over a tile can do together.
#pragma once

#include "program.h"

namespace visionops {

// Rewrites the code in place. What that leaves unread is never scheduled.
void join_instructions(Program& program);

}  // namespace visionops
