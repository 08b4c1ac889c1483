#include "tables.h"

#include <cstring>

namespace visionops::cuda {

const void* Tables::on_card(const BoundCall& bound, Gpu& gpu, std::span<const std::byte> table) {
  if (table.empty()) return nullptr;
  // A dead plan's table may have had this address.
  const auto known = entries_.find(table.data());
  if (known != entries_.end() && !known->second.plan.expired()) return known->second.memory->data();
  std::erase_if(entries_, [](const auto& entry) { return entry.second.plan.expired(); });

  // Launches that are held for a graph are dropped if a later step fails, and these must not be.
  gpu.stream();
  auto memory = std::make_unique<Allocation>(bound.pool, table.size());
  UploadArguments args{};
  for (std::size_t done = 0; done < table.size(); done += sizeof args.words) {
    const std::size_t bytes = std::min(sizeof args.words, table.size() - done);
    args.to = reinterpret_cast<std::uint32_t*>(memory->data() + done);
    args.count = bytes / sizeof *args.words;
    std::memcpy(args.words, table.data() + done, bytes);
    gpu.launch<Upload>(ceil_div(args.count, Upload::kThreads), args);
  }
  const void* data = memory->data();
  entries_[table.data()] = {bound.plan.weak_from_this(), std::move(memory)};
  return data;
}

}  // namespace visionops::cuda
