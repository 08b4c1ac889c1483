// gemm@1 and gemm@2: matmul and linear, on the convolutions' microkernel. B is packed into panels, which stay
// with it while its values do, as a convolution's weights stay.
#include "../common/patch.h"
#include "../primitives/convert.h"
#include "../primitives/fused_epilogue.h"
#include "../primitives/nest.h"
#include "gemm.h"
#include "gemv.h"

namespace visionops::VISIONOPS_ISA {
namespace {

// A kc x nr panel of B and an mc x kc block of A should stay in L2 together.
constexpr Index kKcBytes = 2048, kMc = 96;
// Less work than this, in vector multiplications, is done before a second thread could join in.
constexpr double kWorkForOneThread = 16384;

enum Operand { kY, kA, kB, kBias, kPacked };

struct GemmPlan {
  // kPacked counts the different matrices of B.
  Nest<5> batch;
  Nest<2> b_batch;
  Index m, n, k;
  EpiloguePlan epilogue;
};

// The last two axes of an operand, as an image with one row. Its batch index is an offset in elements.
ImageView matrix_of(const Tensor& tensor) {
  if (!tensor.is_present()) return {};
  const Index axis = tensor.rank() - 2;
  return {tensor.data,
          tensor.dtype,
          {1, 1},
          {},
          {tensor.shape[axis], tensor.strides[axis]},
          {tensor.shape[axis + 1], tensor.strides[axis + 1]}};
}

Block block_of(Index offset, Range rows, Range columns) {
  return {{offset, offset + 1}, {0, 1}, rows, columns};
}

template <typename T>
class BatchedGemm {
  static constexpr int N = kLanes<T>;

 public:
  BatchedGemm(const Call& call, Host& host)
      : plan_(call.state<GemmPlan>()),
        host_(host),
        a_(matrix_of(call.inputs["a"])),
        bias_(matrix_of(call.inputs["bias"])),
        y_(matrix_of(call.outputs["y"])),
        residual_(call.inputs["residual"].data),
        nr_(Split::at_most(ceil_div(plan_.n, N), kMaxNrVectors).longest() * N),
        panels_(ceil_div(plan_.n, nr_)),
        kc_(Split::at_most(plan_.k, kKcBytes / sizeof(T))) {
    if (plan_.k > 0) pack(call.inputs["b"]);
  }

  void run(const Epilogue& epilogue) const {
    const Index matrices = plan_.batch.tiles();
    Grid grid{{matrices, matrices}, {1}, Split::at_most(plan_.m, kMc), {panels_}};
    const double work = static_cast<double>(matrices) * plan_.m * plan_.k * ceil_div(plan_.n, N);
    if (work > kWorkForOneThread) grid.balance(host_.threads(), 8, 0.1);
    const Split tasks{grid.tasks(), work > kWorkForOneThread ? grid.tasks() : 1};
    // The microkernel can read any strides, but one along K that is not 1 takes a cache line for each
    // element.
    const bool stages_a = !a_.is_tile<T>();
    const Index a_pitch = stages_a ? pitch_for<T>(plan_.k) : a_.columns.stride;
    const PerWorker<T> staged(host_, stages_a ? grid.columns.longest() * a_pitch : 0, tasks.parts);
    const Sink<T> sink(host_, {y_, false, residual_, epilogue}, true, grid.columns.longest(), nr_,
                       tasks.parts);

    parallel(host_, tasks.parts, [&](Index task, int worker) {
      for (Index index = tasks[task].begin; index < tasks[task].end; ++index) {
        const auto [batch, unused, rows, panels] = grid[index];
        const auto offsets = plan_.batch.tile(batch.begin).offsets;
        const ImageView a = a_.crop(block_of(offsets[kA], rows, {0, plan_.k}));
        if (stages_a) read_tile(a, staged[worker], a_pitch);
        const T* first = stages_a ? staged[worker] : static_cast<const T*>(a.data) + a.origin;
        for (Index panel = panels.begin; panel < panels.end; ++panel) {
          const Block block = block_of(offsets[kY], rows, columns_of(panel));
          multiply(first, a_pitch, offsets, panel, block, sink.open(block, worker),
                   sink.finish(block.channels));
          sink.close(block, worker);
        }
      }
    });
  }

 private:
  Range columns_of(Index panel) const { return Range{panel * nr_, (panel + 1) * nr_}.clipped(plan_.n); }
  Index width_of(Index panel) const { return round_up(columns_of(panel).size(), N); }
  // [matrix][panel][k][column]
  T* packed(Index matrix, Index panel, Index k) const {
    return packed_ + (matrix * panels_ + panel) * plan_.k * nr_ + k * width_of(panel);
  }

  void pack(const Tensor& b) {
    const Index matrices = plan_.b_batch.tiles();
    const Packing packing = host_.packing(b.position, {}, matrices * panels_ * plan_.k * nr_ * sizeof(T));
    packed_ = static_cast<T*>(packing.data);
    if (packing.filled) return;
    const Split tasks = Split::at_most(matrices * panels_ * kc_.parts, kTaskElements / (kc_.longest() * nr_));
    parallel(host_, tasks.parts, [&](Index task, int) {
      for (Index index = tasks[task].begin; index < tasks[task].end; ++index) {
        const Range depth = kc_[index % kc_.parts];
        const Index panel = index / kc_.parts % panels_;
        const auto [offset, matrix] = plan_.b_batch.tile(index / kc_.parts / panels_).offsets;
        T* const tile = packed(matrix, panel, depth.begin);
        read_tile(matrix_of(b).crop(block_of(offset, depth, columns_of(panel))), tile, width_of(panel));
        flush_denormals(tile, depth.size(), width_of(panel), width_of(panel));
      }
    });
  }

  void multiply(const T* a, Index a_pitch, const Nest<5>::Offsets& offsets, Index panel, const Block& block,
                const Patch<T>& c, Finish<T> finish) const {
    const Index rows = block.columns.size(), width = width_of(panel);
    Index a_rows[kMc], c_rows[kMc];
    for (Index row = 0; row < rows; ++row) {
      a_rows[row] = row * a_pitch;
      c_rows[row] = c.offset(block.batch.begin, 0, block.columns.begin + row);
    }
    // A bias for each column starts the sums. Any other is put into C first.
    T column_bias[kMaxNrVectors * N];
    const ImageView bias = bias_.crop(block_of(offsets[kBias], block.columns, block.channels));
    const bool by_column = bias.data && bias.columns.stride == 0;
    if (by_column) read_tile(bias.crop(block_of(0, {0, 1}, {0, bias.channels.size})), column_bias, width);
    if (bias.data && !by_column) {
      for (Index row = 0; row < rows; ++row) {
        T* const to = c.data + c_rows[row];
        const ImageView one = bias.crop(block_of(0, {row, row + 1}, {0, bias.channels.size}));
        read_tile(one, to, (width - N) + finish.last_lanes);
      }
      finish.addend = c.data;
    }

    for (Index part = 0; part < kc_.parts; ++part) {
      const Range depth = kc_[part];
      const T* b = packed(offsets[kPacked], panel, depth.begin);
      auto prefetcher =
          Prefetcher::over(b + depth.size() * width, depth.size() * width * sizeof(T), rows * depth.size());
      gemm<T>(Pairing::kBroadcast,
              {.a = a + depth.begin,
               .a_rows = a_rows,
               .b = b,
               .c = c.data,
               .c_rows = c_rows,
               .rows = rows,
               .vectors = width / N,
               .loops = {Loop{depth.size(), 1, width}},
               .bias = by_column && part == 0 ? column_bias : nullptr,
               .finish = part == kc_.parts - 1 ? finish : finish.unfinished()},
              prefetcher);
      finish.addend = c.data;
    }
  }

  const GemmPlan& plan_;
  Host& host_;
  ImageView a_, bias_, y_;
  const void* residual_;
  Index nr_, panels_;
  Split kc_;
  T* packed_ = nullptr;
};

}  // namespace

void prepare_gemm(Planner& planner) {
  check_gemm(planner);
  const Tensor &a = planner.inputs["a"], &b = planner.inputs["b"];
  const Tensor &bias = planner.inputs["bias"], &y = planner.outputs["y"];
  const Index rows = y.rank() - 2, columns = rows + 1;
  if (!planner.ok() || !y) return;

  GemmPlan plan{Nest<5>(), Nest<2>(), y.shape[rows], y.shape[columns], a.shape[columns], {}};
  if (planner.id == "gemm@2")
    plan.epilogue = EpiloguePlan::read(planner, planner.params["epilogue"], y.dtype, plan.n);
  std::array<Index, kMaxRank> matrix_strides{};
  for (Index axis = rows - 1, matrices = 1; axis >= 0; --axis) {
    if (b.strides[axis] == 0) continue;
    matrix_strides[axis] = matrices;
    plan.b_batch.add({b.shape[axis], {b.strides[axis], matrices}});
    matrices *= b.shape[axis];
  }
  const std::array strides{y.strides.data(), a.strides.data(), b.strides.data(), bias.strides.data(),
                           std::as_const(matrix_strides).data()};
  plan.batch = Nest<5>::over(y.shape.first(rows), strides, [](Index) { return true; });
  planner.keep(plan);
}

void run_gemm(const Call& call, Host& host) {
  const auto& plan = call.state<GemmPlan>();
  with_epilogue(plan.epilogue, call, host, [&](const Epilogue& epilogue) {
    const ImageView weights = matrix_of(call.inputs["b"]).swapped();
    if (plan.m == 1 && plan.batch.tiles() == 1 && suits_gemv<float>(weights)) {
      return gemv(host, weights, matrix_of(call.inputs["a"]), matrix_of(call.inputs["bias"]),
                  {matrix_of(call.outputs["y"]), false, call.inputs["residual"].data, epilogue});
    }
    with_compute_type(call.outputs["y"].dtype,
                      [&]<typename T>() { BatchedGemm<T>(call, host).run(epilogue); });
  });
}

}  // namespace visionops::VISIONOPS_ISA
