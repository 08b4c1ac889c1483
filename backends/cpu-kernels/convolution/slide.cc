#include "slide.h"

#include <numeric>

namespace visionops::VISIONOPS_ISA {

// A stride or dilation that is never taken is dropped, so that no product with it can overflow.
Slide Slide::convolving(const Window& window, Index inputs, Index outputs) {
  const Index stride = outputs > 1 ? window.stride : 1;
  const Index dilation = window.kernel > 1 ? window.dilation : 1;
  return {window.kernel, stride, dilation, window.padding, 1, inputs, outputs, 1, dilation};
}

Slide Slide::transposing(const Window& window, Index inputs, Index outputs) {
  const Index dilation = window.kernel > 1 ? window.dilation : 1;
  const Index padding = dilation * (window.kernel - 1) - window.padding;
  const Index common = std::gcd(window.stride, dilation);
  return {window.kernel,    1, dilation, padding, window.stride, inputs, outputs, window.stride / common,
          dilation / common};
}

Range Slide::reach(Range range) const {
  const Index first = range.begin * stride - padding;
  const Index last = (range.end - 1) * stride + (kernel - 1) * dilation - padding;
  return Range{ceil_div(first, input_dilation), floor_div(last, input_dilation) + 1}.clipped(inputs);
}

Range Slide::longest_reach(Index length) const {
  return {0, std::min(((length - 1) * stride + (kernel - 1) * dilation) / input_dilation + 1, inputs)};
}

std::span<const Slide::Run> Slide::runs_by_output(Range range, Run* runs) const {
  Run* end = runs;
  for (Index phase = range.begin; phase < std::min(range.end, range.begin + input_dilation); ++phase) {
    const Index position = phase * stride - padding;
    const Index candidates = std::min(kernel, tap_step);
    Index tap = 0;
    while (tap < candidates && (position + tap * dilation) % input_dilation != 0) ++tap;
    const Index taps = tap < candidates ? ceil_div(kernel - tap, tap_step) : 0;

    Index input = (position + tap * dilation) / input_dilation;
    for (Index output = phase; output < range.end;) {
      Range inside{0, taps};
      Index outputs = 1;
      const Index room = inputs - input - (taps - 1) * gap;
      if (input < 0 || room <= 0) {
        inside = Range{ceil_div(-input, gap), ceil_div(inputs - input, gap)}.clipped(taps);
      } else {
        // All whose windows lie inside the image.
        outputs = std::min(ceil_div(room, stride), ceil_div(range.end - output, input_dilation));
      }
      Run run{output, outputs, 0, inside.size(), 0};
      if (run.taps > 0) {
        run.first_tap = tap + inside.begin * tap_step;
        run.first_input = input + inside.begin * gap;
      }
      if (output > phase && end[-1].first_tap == run.first_tap && end[-1].taps == run.taps) {
        end[-1].outputs += outputs;
      } else {
        *end++ = run;
      }
      output += outputs * input_dilation;
      input += outputs * stride;
    }
  }
  return {runs, end};
}

Range Slide::outputs_of_tap(Index tap) const {
  const Index shift = padding - tap * dilation;
  return Range{ceil_div(shift, stride), ceil_div(inputs + shift, stride)}.clipped(outputs);
}

std::span<const Slide::Run> Slide::runs_by_tap(Range range, Run* runs) const {
  assert(input_dilation == 1);
  Run* end = runs;
  for (Index tap = 0; tap < kernel; ++tap) {
    const Range inside = outputs_of_tap(tap);
    const Index first = std::max(inside.begin, range.begin);
    const Index count = std::min(inside.end, range.end) - first;
    if (count > 0) *end++ = {first, count, tap, 1, first * stride + tap * dilation - padding};
  }
  return {runs, end};
}

double Slide::products() const {
  if (input_dilation > 1)
    return static_cast<double>(kernel) * std::min(inputs, ceil_div(outputs, input_dilation));
  double total = 0;
  for (Index tap = 0; tap < kernel; ++tap) total += outputs_of_tap(tap).size();
  return total;
}

}  // namespace visionops::VISIONOPS_ISA
