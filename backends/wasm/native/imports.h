// What JavaScript gives the module, and how the module gives it a function. src/binding.ts has their types.
#pragma once

#include <cstddef>

#include "addon/native/call.h"

#define IMPORT(name) [[clang::import_module("host"), clang::import_name(name)]]
#define EXPORT(name) [[clang::export_name(name)]]

namespace visionops::js {

// Throws an OpError, straight through the module's frames.
IMPORT("fail") [[noreturn]] void fail(const char* code, const char* message);

// A block for `new`, which JavaScript frees with the plan that is being made. It throws if there is no room.
IMPORT("reserve") std::byte* reserve(std::size_t bytes);

// As Host's. A size is a double, since it may be more than an address holds. They give null if there is no
// room.
IMPORT("borrow") void* borrow(double bytes);
IMPORT("giveBack") void give_back(void* scratch);
IMPORT("packing") void* packing(int input, const PackingKey& key, double bytes, bool& filled);

}  // namespace visionops::js
