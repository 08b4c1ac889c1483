// The temporal shift, in the widest units that never straddle two kinds of channel.
#include "addon/native/operators/shift.h"
#include "images.h"

namespace visionops::cuda {
namespace {

// Calls body<Bytes>(units), where units(c) counts c channels of a run in units of that many bytes.
template <typename Body>
void with_unit(const ShiftCall& call, std::initializer_list<Index> borders, const Body& body) {
  const Index channel = size_of(call.dtype) * (call.x.channels_last ? 1 : call.x.height * call.x.width);
  Index bits = kVectorBytes | call.x.channels * channel;
  for (const Index border : borders) bits |= border * channel;
  const Index bytes = bits & -bits;
  const auto units = [&](Index channels) { return counted(channels * channel / bytes); };
  if (bytes == 16) return body.template operator()<16>(units);
  if (bytes == 8) return body.template operator()<8>(units);
  if (bytes == 4) return body.template operator()<4>(units);
  body.template operator()<2>(units);
}

}  // namespace

void run_shift_step(const Call& given, Job& job) {
  const ShiftCall call(given);
  with_unit(call, {call.cached_channels}, [&]<int Bytes>(const auto& units) {
    const Count all = counted(call.in.x.bytes() / Bytes);
    job.gpu.launch<Step<Bytes>>(ceil_div(all, Step<Bytes>::kThreads),
                                {call.in.x.data, call.in.cache.data, call.out.y.data, call.out.cache.data,
                                 all, units(call.x.channels), units(call.cached_channels)});
  });
}

void run_shift(const Call& given, Job& job) {
  const ShiftCall call(given);
  const Tensor& from = call.in.x ? call.in.x : call.in.dy;
  const Tensor& to = call.out.y ? call.out.y : call.out.x;
  void* shifted = to.accumulate ? job.scratch(to.bytes()) : to.data;
  with_unit(call, {call.first_end, call.second_end}, [&]<int Bytes>(const auto& units) {
    const Count all = counted(to.bytes() / Bytes);
    job.gpu.launch<Shift<Bytes>>(
        ceil_div(all, ShiftArguments::kUnitsPerThread * Shift<Bytes>::kThreads),
        {from.data, shifted, all, units(call.x.channels), counted(all / call.x.batch), counted(call.segments),
         units(call.first_end), units(call.second_end), static_cast<int>(call.direction)});
  });
  if (to.accumulate)
    reduce_splits(job, {view_of(shifted, to.dtype, call.x)}, 1, target_of(to, call.x), pixels_of(call.x));
}

}  // namespace visionops::cuda
