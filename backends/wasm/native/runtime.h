#pragma once

namespace visionops {

// What `new` gives from now on shares no block with what it gave before, so the two can be freed apart.
void start_new_block();

}  // namespace visionops
