// scan@1.
#include "nests.h"

namespace visionops::cuda {
namespace {

constexpr int kY = ScanArguments::kY, kX = ScanArguments::kX;

void scan(Job& job, DType dtype, void* y, const void* x, const Axes<2>& lines, const Axes<2>::Axis& along) {
  const Index line_count = lines.elements();
  const bool by_warps =
      along.size > kLineThreads && (lines.rank() == 0 || Axes<2>::is_inside(along, lines[0], kY));
  const Index width = by_warps ? kWarp : 1;
  const Index run = width * (line_count * width >= threads_to_fill(job) ? kLongestChain : kShortRunSteps);
  const Index runs = ceil_div(along.size, run);
  const Index blocks = blocks_for(line_count * runs * width);
  ScanArguments args{x,
                     nullptr,
                     nullptr,
                     nest_of(lines),
                     counted(along.size),
                     static_cast<Stride>(along.strides[kY]),
                     static_cast<Stride>(along.strides[kX]),
                     by_warps,
                     counted(run),
                     counted(runs),
                     counted(line_count)};
  if (runs > 1) {
    args.totals = job.scratch(line_count * runs * size_of(dtype));
    launch<Scan>(job, dtype, blocks, args);
    const Index pitch = by_warps ? runs : 1;
    const Index step = by_warps ? 1 : line_count;
    Axes<2> total_lines;
    total_lines.add({line_count, {pitch, pitch}});
    scan(job, dtype, args.totals, args.totals, total_lines, {runs, {step, step}});
  }
  args.y = y;
  launch<Scan>(job, dtype, blocks, args);
}

}  // namespace

void prepare_scan(Planner& planner) { planner.keep(ScanParams::read(planner)); }

void run_scan(const Call& call, Job& job) {
  const Index axis = call.state<ScanParams>().axis;
  const Tensor &x = call.inputs["x"], &y = call.outputs["y"];
  scan(job, y.dtype, y.data, x.data, axes_of(y.shape, {y.strides.data(), x.strides.data()}, axis),
       {y.shape[axis], {y.strides[axis], x.strides[axis]}});
}

}  // namespace visionops::cuda
