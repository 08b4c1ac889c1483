// Replays as CUDA graphs. The host goes through a sequence's steps each time, and holds their launches back.
// If they are of the same kernels as before, it updates the nodes whose arguments differ and launches the
// graph. So a graph owns no memory, and nothing can make it stale: not other buffers, nor a weight that has
// been written.
#pragma once

#include <list>

#include "gpu.h"

namespace visionops::cuda {

// A chain of kernel nodes.
class Graph {
 public:
  Graph(Gpu& gpu, std::span<const Launch> launches);
  Graph(const Graph&) = delete;
  ~Graph() { close(); }

  // `launches` are of the kernels that it was made with.
  void launch(std::span<const Launch> launches);

 private:
  struct Node {
    CUgraphNode handle;
    Launch launch;
  };

  void close() noexcept;

  Gpu& gpu_;
  // Its nodes are the names for those of the executable.
  CUgraph graph_ = nullptr;
  CUgraphExec executable_ = nullptr;
  std::vector<Node> nodes_;
};

class Graphs {
 public:
  explicit Graphs(Gpu& gpu) : gpu_(gpu) {}

  // Enqueues the launches. `sequence` only keeps apart those that have the same kernels, and is never read.
  void submit(const void* sequence, std::span<const Launch> launches);

 private:
  struct Entry {
    explicit Entry(const void* sequence) : sequence(sequence) {}

    const void* sequence;
    std::vector<CUfunction> kernels;
    // Made the second time, since that costs far more than the launches do.
    std::optional<Graph> graph;
  };

  bool launch_as_graph(const void* sequence, std::span<const Launch> launches);

  Gpu& gpu_;
  std::list<Entry> entries_;  // the most recently used first
};

}  // namespace visionops::cuda
