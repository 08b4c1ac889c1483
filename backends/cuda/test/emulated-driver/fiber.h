// Switching stacks on x86-64. swapcontext would make a system call at every barrier.
#pragma once

#include <sys/mman.h>

#include <cstddef>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif

extern "C" void emulated_switch(void** from, void* to);
asm(R"(
  .pushsection .text
  .hidden emulated_switch
  .globl emulated_switch
emulated_switch:
  .irp kept, rbp, rbx, r12, r13, r14, r15
  push %\kept
  .endr
  mov %rsp, (%rdi)
  mov %rsi, %rsp
  .irp kept, r15, r14, r13, r12, rbx, rbp
  pop %\kept
  .endr
  pop %rax
  jmp *%rax
  .popsection
)");

namespace emulated {

class Fiber {
 public:
  // `entry` must call `arrive` first, and never return.
  void restart(void (*entry)()) {
    if (!stack_) {
      bytes_ = 68 << 10;
      stack_ = mmap(nullptr, bytes_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    }
    void** top = static_cast<void**>(stack_) + bytes_ / sizeof(void*);
#ifdef __SANITIZE_ADDRESS__
    // The frames of the last run were never left.
    if (resume_) __asan_unpoison_memory_region(resume_, (top - static_cast<void**>(resume_)) * sizeof(void*));
#endif
    top[-2] = reinterpret_cast<void*>(entry);
    resume_ = top - 8;
  }

  // Leaves this fiber for `next`, until something switches back.
  void switch_to(Fiber& next) {
    next.caller_ = this;
#ifdef __SANITIZE_ADDRESS__
    __sanitizer_start_switch_fiber(nullptr, next.stack_, next.bytes_);
#endif
    emulated_switch(&resume_, next.resume_);
    arrive();
  }

  void arrive() {
#ifdef __SANITIZE_ADDRESS__
    __sanitizer_finish_switch_fiber(nullptr, const_cast<const void**>(&caller_->stack_), &caller_->bytes_);
#endif
  }

 private:
  void *stack_ = nullptr, *resume_ = nullptr;
  std::size_t bytes_ = 0;
  Fiber* caller_ = nullptr;
};

}  // namespace emulated
