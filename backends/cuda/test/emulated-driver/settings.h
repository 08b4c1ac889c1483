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
  std::string log = text("LOG");

  // One call of one function fails.
  std::string failing = text("FAIL");
  long long successes = number("FAIL_AFTER", 0);
  CUresult failure = static_cast<CUresult>(number("FAIL_WITH", CUDA_ERROR_ILLEGAL_ADDRESS));

  // What a block may ask for, by the programming guide's table.
  int most_shared_bytes() const {
    return (capability < 80 ? 64 : capability == 80 ? 163 : capability == 90 ? 227 : 99) << 10;
  }
};

}  // namespace emulated
