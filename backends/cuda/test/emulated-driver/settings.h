// The machine that the emulated driver pretends to be, from EMULATED_* variables. See README.md.
#pragma once

#include <cstdlib>
#include <string>

#include "threads.h"

namespace emulated {

inline std::string text(const std::string& name) {
  const char* value = std::getenv(("EMULATED_" + name).c_str());
  return value ? value : "";
}

inline long long number(const std::string& name, long long otherwise) {
  return text(name).empty() ? otherwise : std::stoll(text(name));
}

struct Settings {
  int driver = number("VERSION", CUDA_VERSION), cards = number("CARDS", 1);
  int capability = number("CAPABILITY", 90), processors = number("PROCESSORS", 2);
  std::size_t memory = number("MEMORY", 4ll << 30);
  Order order = text("ORDER") == "forward"    ? Order::kForward
                : text("ORDER") == "backward" ? Order::kBackward
                                              : Order::kAlternating;
  bool has_pools = number("POOLS", 1);
  std::string log = text("LOG"), trace = text("TRACE");
  int teardown_ms = number("TEARDOWN_MS", 0);

  // One call of one function fails.
  std::string failing = text("FAIL");
  long long successes = number("FAIL_AFTER", 0);
  CUresult failure = static_cast<CUresult>(number("FAIL_WITH", CUDA_ERROR_ILLEGAL_ADDRESS));

  // A multiprocessor's, by the programming guide's table. A block may ask for all but what is reserved.
  int shared_bytes() const {
    const bool is_large = capability == 90 || capability / 10 == 10;
    return (capability < 80 ? 64 : capability == 80 ? 164 : is_large ? 228 : 100) << 10;
  }
  int reserved_shared_bytes() const { return capability < 80 ? 0 : 1 << 10; }
};

}  // namespace emulated
