// The driver's functions for modules, launches and graphs.
#include <utility>

#include "machine.h"

namespace emulated {
namespace {

CUresult describe(CUgraphNode_st& node, const CUDA_KERNEL_NODE_PARAMS& params) {
  const Kernel& kernel = params.func->kernel;
  if (params.gridDimY != 1 || params.gridDimZ != 1 || params.blockDimY != 1 || params.blockDimZ != 1 ||
      params.extra)
    return invalid("only one dimension is emulated");
  if (params.gridDimX == 0 || params.gridDimX > INT32_MAX) return invalid("the grid is empty or too large");
  if (params.blockDimX == 0 || params.blockDimX > std::min(kernel.most_threads, 1024u))
    return invalid("the block is empty or too large");
  if (params.sharedMemBytes > static_cast<unsigned>(params.func->most_shared_bytes))
    return invalid("too much shared memory");
  if (kernel.argument_bytes > 4096) return invalid("the arguments are too large");
  node.function = params.func;
  node.words.assign((kernel.argument_bytes + 7) / 8, 0);
  std::memcpy(node.words.data(), params.kernelParams[0], kernel.argument_bytes);
  node.launch = {params.gridDimX, params.blockDimX, params.sharedMemBytes, machine.settings.order};
  return CUDA_SUCCESS;
}

void trace_run(const CUgraphNode_st& node) {
  if (!std::exchange(node.function->has_run, true) && !machine.settings.log.empty()) {
    std::ofstream(machine.settings.log, std::ios::app) << node.function->name + "\n";
  }
  const auto field = [](const std::string& name, std::size_t value) {
    return '"' + name + "\":" + std::to_string(value);
  };
  std::string widths;
  for (std::size_t bytes = 0; bytes < loads.size(); ++bytes) {
    if (loads[bytes]) widths += (widths.empty() ? "" : ",") + field(std::to_string(bytes), loads[bytes]);
  }
  trace(R"({"kernel":")" + node.function->name + "\"," + field("blocks", node.launch.blocks) + "," +
        field("threads", node.launch.threads) + "," + field("sharedBytes", node.launch.shared_bytes) +
        R"(,"loads":{)" + widths + "}}");
}

// Any word of the arguments that is the address of live memory becomes one that the CPU can use.
CUresult run(CUctx_st& context, const CUgraphNode_st& node) {
  const CUfunc_st& function = *node.function;
  std::vector<CUdeviceptr> words = node.words;
  std::vector<const Block*> used;
  for (CUdeviceptr& word : words) {
    if (const Block* block = context.memory.find(word, 0)) {
      used.push_back(block);
      word = reinterpret_cast<CUdeviceptr>(context.memory.on_host(word));
    }
  }
  const CUresult result = run_grid(function.kernel, words.data(), node.launch);
  trace_run(node);
  if (result) return complain(result, function.name.c_str());
  if (std::ranges::all_of(used, &Block::is_intact)) return CUDA_SUCCESS;
  return complain(CUDA_ERROR_ILLEGAL_ADDRESS, (function.name + " wrote outside its memory").c_str());
}

CUresult enqueue_launch(CUctx_st& context, CUstream stream, const CUgraphNode_st& node) {
  return enqueue(context, stream, {[node, &context] { return run(context, node); }});
}

// Of the nodes that may run, the latest goes first, so a missing dependency changes results.
void append_after(CUgraphNode dependency, CUgraphExec_st& executable) {
  auto& nodes = executable.graph->nodes;
  for (auto node = nodes.rbegin(); node != nodes.rend(); ++node) {
    if (node->dependency != dependency) continue;
    executable.nodes.emplace_back(&*node, *node);
    append_after(&*node, executable);
  }
}

}  // namespace
}  // namespace emulated

using namespace emulated;

CUresult cuModuleLoadData(CUmodule* module, const void* image) {
  return in_context(__func__, [&](CUctx_st& context) {
    constexpr unsigned kFatbinMagic = 0xba55ed50;
    if (*static_cast<const unsigned*>(image) != kFatbinMagic) return CUDA_ERROR_INVALID_IMAGE;
    return give(module, &context.modules.emplace_back());
  });
}

CUresult cuModuleUnload(CUmodule module) {
  return in_any_context(__func__, [&](CUctx_st& context) { return destroy(context.modules, module); });
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
  return in_context(__func__, [&](CUctx_st& context) {
    if (!holds(context.modules, module) || !kernels().contains(name)) return CUDA_ERROR_NOT_FOUND;
    module->functions.push_back({name, kernels()[name]});
    return give(function, &module->functions.back());
  });
}

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute which, int bytes) {
  return in_context(__func__, [&](CUctx_st&) {
    if (which != CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES)
      return invalid("that attribute is not emulated");
    if (bytes > machine.settings.shared_bytes() - machine.settings.reserved_shared_bytes())
      return invalid("the card has less shared memory");
    return give(&function->most_shared_bytes, bytes);
  });
}

CUresult cuLaunchKernel(CUfunction function, unsigned blocks, unsigned grid_y, unsigned grid_z,
                        unsigned threads, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                        CUstream stream, void** arguments, void** extra) {
  return in_stream(__func__, stream, [&](CUctx_st& context) {
    CUgraphNode_st node;
    const CUresult result = describe(node, {function, blocks, grid_y, grid_z, threads, block_y, block_z,
                                            shared_bytes, arguments, extra, nullptr, nullptr});
    return result ? result : enqueue_launch(context, stream, node);
  });
}

CUresult cuGraphCreate(CUgraph* graph, unsigned) {
  return in_context(__func__, [&](CUctx_st& context) { return give(graph, &context.graphs.emplace_back()); });
}

CUresult cuGraphAddKernelNode(CUgraphNode* added, CUgraph graph, const CUgraphNode* dependencies,
                              size_t count, const CUDA_KERNEL_NODE_PARAMS* params) {
  return in_context(__func__, [&](CUctx_st& context) {
    if (!holds(context.graphs, graph)) return invalid("the graph is unknown");
    if (count > 1) return invalid("only one dependency is emulated");
    if (count > 0 && !holds(graph->nodes, dependencies[0])) return invalid("a dependency is unknown");
    CUgraphNode_st node;
    node.dependency = count > 0 ? dependencies[0] : nullptr;
    const CUresult result = describe(node, *params);
    return result ? result : give(added, &graph->nodes.emplace_back(node));
  });
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec* executable, CUgraph graph, unsigned long long) {
  return in_context(__func__, [&](CUctx_st& context) {
    if (!holds(context.graphs, graph)) return invalid("the graph is unknown");
    *executable = &context.executables.emplace_back(CUgraphExec_st{graph, {}});
    append_after(nullptr, **executable);
    return CUDA_SUCCESS;
  });
}

CUresult cuGraphExecKernelNodeSetParams(CUgraphExec executable, CUgraphNode node,
                                        const CUDA_KERNEL_NODE_PARAMS* params) {
  return in_context(__func__, [&](CUctx_st& context) {
    if (!holds(context.executables, executable) || !holds(context.graphs, executable->graph))
      return invalid("the graph is unknown");
    for (auto& [original, own] : executable->nodes) {
      if (original == node) return describe(own, *params);
    }
    return invalid("the node is another graph's");
  });
}

CUresult cuGraphLaunch(CUgraphExec executable, CUstream stream) {
  return in_stream(__func__, stream, [&](CUctx_st& context) {
    if (!holds(context.executables, executable)) return invalid("the graph is unknown");
    for (const auto& [original, own] : executable->nodes) enqueue_launch(context, stream, own);
    return CUDA_SUCCESS;
  });
}

CUresult cuGraphExecDestroy(CUgraphExec executable) {
  return in_any_context(__func__,
                        [&](CUctx_st& context) { return destroy(context.executables, executable); });
}

CUresult cuGraphDestroy(CUgraph graph) {
  return in_any_context(__func__, [&](CUctx_st& context) { return destroy(context.graphs, graph); });
}
