// The card's memory. Its addresses are none of the host's, so a host that reads one crashes.
#pragma once

#include <cuda.h>
#include <sys/mman.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <memory>
#include <span>

namespace emulated {

// The real driver gives only the code.
inline CUresult complain(CUresult result, const char* cause) {
  std::fprintf(stderr, "emulated driver: %s\n", cause);
  return result;
}

// Starts as NaN. AddressSanitizer guards its ends; without that, canaries do.
class Block {
 public:
  explicit Block(std::size_t size) : size_(size) {
    if (posix_memalign(reinterpret_cast<void**>(&start_), kAlignment, size + 2 * kCanary)) std::abort();
    std::memset(start_, 0xff, size + 2 * kCanary);
  }
  Block(const Block&) = delete;
  ~Block() { std::free(start_); }

  std::span<std::byte> bytes() const { return {start_ + kCanary, size_}; }

  bool is_intact() const {
    for (std::size_t i = 0; i != kCanary; ++i) {
      if ((start_[i] & start_[kCanary + size_ + i]) != std::byte{0xff}) return false;
    }
    return true;
  }

 private:
  static constexpr std::size_t kAlignment = 256;
#ifdef __SANITIZE_ADDRESS__
  static constexpr std::size_t kCanary = 0;
#else
  static constexpr std::size_t kCanary = kAlignment;
#endif

  std::byte* start_;
  const std::size_t size_;
};

// Blocks by their addresses.
class Space {
 public:
  // An address is that of the block's bytes, plus `tag`.
  explicit Space(CUdeviceptr tag) : tag_(tag) {}

  std::size_t used() const { return used_; }

  CUdeviceptr allocate(std::size_t size) {
    auto block = std::make_unique<Block>(size);
    const CUdeviceptr address = reinterpret_cast<CUdeviceptr>(block->bytes().data()) + tag_;
    used_ += size;
    blocks_[address] = std::move(block);
    return address;
  }

  bool release(CUdeviceptr address) {
    const auto found = blocks_.find(address);
    if (found == blocks_.end()) return false;
    used_ -= found->second->bytes().size();
    blocks_.erase(found);
    return true;
  }

  // The block that holds all of a range, if one does.
  const Block* find(CUdeviceptr address, std::size_t size) const {
    auto after = blocks_.upper_bound(address);
    if (after == blocks_.begin()) return nullptr;
    const auto& [start, block] = *--after;
    return address - start + size <= block->bytes().size() ? block.get() : nullptr;
  }

  // From here on, touching a whole page of any block is a crash.
  void forbid() const {
    constexpr std::uintptr_t kPage = 4096;
    for (const auto& [address, block] : blocks_) {
      const auto start = reinterpret_cast<std::uintptr_t>(block->bytes().data());
      const std::uintptr_t first = (start + kPage - 1) / kPage, end = (start + block->bytes().size()) / kPage;
      if (first < end) mprotect(reinterpret_cast<void*>(first * kPage), (end - first) * kPage, PROT_NONE);
    }
  }

  void* on_host(CUdeviceptr address) const { return reinterpret_cast<void*>(address - tag_); }

 private:
  const CUdeviceptr tag_;
  std::map<CUdeviceptr, std::unique_ptr<Block>> blocks_;
  std::size_t used_ = 0;
};

}  // namespace emulated
