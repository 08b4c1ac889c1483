// The little of a C++ runtime that the addon's planning code needs: `new` and `throw`.
//
// The module is compiled with -fignore-exceptions, so a throw runs no destructor and meets no handler.
// Nothing leaks all the same, because `new` only advances through blocks that JavaScript owns.
#include "runtime.h"

#include <algorithm>
#include <memory>

#include "addon/native/fault.h"
#include "imports.h"

namespace visionops {
namespace {

// Most plans fit in one.
constexpr std::size_t kBlockBytes = 4096;

void* next = nullptr;
std::size_t room = 0;

void* advance(std::size_t bytes, std::size_t alignment) {
  if (!next || !std::align(alignment, bytes, next, room)) {
    room = std::max(bytes, kBlockBytes);
    next = js::reserve(room);
  }
  void* const start = next;
  next = static_cast<std::byte*>(next) + bytes;
  room -= bytes;
  return start;
}

}  // namespace

void start_new_block() { next = nullptr; }

}  // namespace visionops

void* operator new(std::size_t bytes) { return visionops::advance(bytes, alignof(std::max_align_t)); }
void* operator new[](std::size_t bytes) { return operator new(bytes); }
void* operator new(std::size_t bytes, std::align_val_t alignment) {
  return visionops::advance(bytes, static_cast<std::size_t>(alignment));
}
void operator delete(void*) noexcept {}
void operator delete[](void*) noexcept {}
void operator delete(void*, std::size_t) noexcept {}
void operator delete[](void*, std::size_t) noexcept {}
void operator delete(void*, std::align_val_t) noexcept {}
void operator delete(void*, std::size_t, std::align_val_t) noexcept {}

extern "C" {

void* __cxa_allocate_exception(std::size_t bytes) noexcept { return operator new(bytes); }

// The standard library's own errors are sizes past the address space, which `reserve` has refused before.
[[noreturn]] void __cxa_throw(void* exception, void*, void* (*)(void*)) {
  const auto& fault = *static_cast<const visionops::Fault*>(exception);
  visionops::js::fail(fault.code, fault.what());
}

// These would bring in stdio.
[[noreturn]] void __cxa_pure_virtual() { __builtin_trap(); }
[[noreturn]] void abort_message(const char*, ...) { __builtin_trap(); }

}  // extern "C"

void std::__libcpp_verbose_abort(const char*, ...) { __builtin_trap(); }
