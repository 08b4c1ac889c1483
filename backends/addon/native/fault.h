#pragma once

#include <new>
#include <stdexcept>
#include <string>

namespace visionops {

// Becomes an OpError with this code.
struct Fault : std::runtime_error {
  Fault(const char* code, const std::string& message) : std::runtime_error(message), code(code) {}

  const char* code;
};

// The exception being handled, as a fault. It allocates nothing, since memory may be what ran out.
Fault current_fault() noexcept;

}  // namespace visionops
