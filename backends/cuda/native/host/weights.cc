#include "weights.h"

namespace visionops::cuda {
namespace {

PackArguments arguments_of(const Weights& w, const Packed& form, void* packed, DType packed_dtype) {
  const std::size_t inputs = form.inputs(w);
  const std::size_t outputs = form.outputs(w);
  const std::size_t taps = w.taps();
  const std::size_t groups = w.groups;
  const auto stride = [](Index value) { return static_cast<Count>(value); };
  PackArguments args{
      .tensor = w.tensor.data,
      .packed = packed,
      .tensor_dtype = w.tensor.dtype,
      .packed_dtype = packed_dtype,
      .count = counted(w.taps() * w.inputs * w.groups * w.outputs),
      .outputs = counted(w.outputs),
      .groups = counted(w.groups),
      .inputs = counted(w.inputs),
      .columns = counted(w.columns),
      .segment = form.input.segment,
      .padded_segment = form.input.padded,
      .in_tensor = {stride(w.strides.output), stride(w.group_stride), stride(w.strides.input),
                    stride(w.strides.column), stride(w.strides.row)},
      .in_packed = {1, outputs, groups * outputs, inputs * groups * outputs, counted(form.elements(w))}};
  if (form.unfolded) args.in_packed = {groups * taps * inputs, taps * inputs, 1, inputs, 0};
  return args;
}

Index blocks_of(const PackArguments& args) { return ceil_div(args.count, Pack<float>::kThreads); }

}  // namespace

Weights Weights::of(const ConvolutionCall& call, const Tensor& tensor) {
  const Index inputs = call.x.channels / call.groups;
  const Index outputs = call.y.channels / call.groups;
  const Index group_stride = call.transposed ? inputs * call.weight.input : outputs * call.weight.output;
  return {tensor,           call.groups,         inputs,      outputs,
          call.rows.kernel, call.columns.kernel, call.weight, group_stride};
}

Weights Weights::transposed() const {
  Weights result = *this;
  std::swap(result.inputs, result.outputs);
  std::swap(result.strides.input, result.strides.output);
  return result;
}

const void* pack(Job& job, const Weights& w, const Packed& form) {
  const DType dtype = form.input.dtype;
  const PackingKey key{static_cast<Index>(dtype),
                       form.unfolded,
                       form.input.segment,
                       form.input.padded,
                       form.outputs(w),
                       w.groups,
                       w.inputs,
                       w.outputs,
                       w.rows,
                       w.columns,
                       w.strides.output,
                       w.strides.input,
                       w.strides.row,
                       w.strides.column,
                       w.group_stride};
  const Index bytes = counted(form.elements(w)) * size_of(dtype);
  const auto [packed, is_filled] = job.bound.packing(w.tensor.position, key, bytes);
  if (is_filled) return packed;
  const PackArguments args = arguments_of(w, form, packed, dtype);
  if (args.count < form.elements(w)) job.gpu.fill_with_zeros(packed, bytes);
  launch<Pack>(job, sums_of(dtype), blocks_of(args), args);
  return packed;
}

void unpack(Job& job, void* partials, Count count, const Packed& form, const Weights& gradient) {
  PackArguments args = arguments_of(gradient, form, partials, sums_of(form.input.dtype));
  args.splits = count;
  args.accumulate = gradient.tensor.accumulate;
  launch<Unpack>(job, args.packed_dtype, blocks_of(args), args);
}

}  // namespace visionops::cuda
