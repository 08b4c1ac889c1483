// gemm@1 and gemm@2. To the implicit GEMM a product is a 1x1 convolution of M images, and a batch is its
// groups.
#include "../problems.h"
#include "copy.h"
#include "epilogue.h"

namespace visionops::cuda {
namespace {

bool is_aligned(const void* data) { return address_of(data) % kVectorBytes == 0; }
bool is_whole(const Tensor& tensor) { return tensor.is_dense() && is_aligned(tensor.data); }

// A factor as the GEMM reads it: its rows are whole vectors, and its matrices evenly spaced.
struct Factor {
  const void* data;
  // In vectors.
  Count pitch, step;
};

class Product {
 public:
  Product(const Call& call, Job& job)
      : job_(job),
        y_(call.outputs["y"]),
        rows_(y_.rank() - 2),
        columns_(rows_ + 1),
        lanes_(lanes_of(y_.dtype)) {}

  Index m() const { return y_.shape[rows_]; }
  Index n() const { return y_.shape[columns_]; }

  void multiply(const Tensor& a, const Tensor& b, const Target& target) const {
    const Index k = a.shape[columns_];
    if (k == 0) return write_zeros(job_, target, y_.elements / n());
    const Factor left = factor_of(a, m(), false);
    const Factor right = factor_of(b, whole_vectors(k), true);
    GemmArguments args{pointwise(m()),
                       {},
                       right.data,
                       counted(y_.elements / m() / n()),
                       counted(ceil_div(k, lanes_)),
                       counted(n()),
                       counted(ceil_div(n(), lanes_)),
                       target,
                       0};
    args.windows.input = {const_cast<void*>(left.data), y_.dtype, counted(left.pitch * lanes_), 1};
    args.batch = {true, left.step, right.step, right.pitch};
    launch_gemm(job_, args);
  }

  // A bias that is more than one value for each column is added as a residual.
  Target target_for(const Tensor& sums, const Tensor& bias, const Tensor& residual) const {
    Target target{{sums.data, sums.dtype, counted(n()), 1}};
    target.has_half_addends = y_.dtype == DType::kFloat16;
    if (residual) target.residual = whole(residual);
    if (!bias) return target;
    if (!is_by_column(bias)) {
      target.residual = whole(bias);
      return target;
    }
    Tensor row = bias;
    row.shape = bias.shape.last(1);
    row.strides = bias.strides.last(1);
    row.elements = n();
    target.bias = whole(row);
    return target;
  }

  static bool is_by_column(const Tensor& bias) {
    return std::ranges::count(bias.strides.first(bias.rank() - 1), 0) == bias.rank() - 1;
  }

 private:
  Index whole_vectors(Index elements) const { return ceil_div(elements, lanes_) * lanes_; }

  void* whole(const Tensor& tensor) const {
    if (is_whole(tensor)) return tensor.data;
    void* copy = job_.scratch(tensor.bytes());
    copy_into(job_, tensor, copy, dense_strides(tensor.shape).data());
    return copy;
  }

  // It is read where it lies if it can be. Otherwise it is copied, with zeros up to `rows` and whole vectors.
  Factor factor_of(Tensor tensor, Index rows, bool is_kept) const {
    const std::span batch_shape = y_.shape.first(rows_);
    const auto batch = axes_of(batch_shape, {dense_strides(batch_shape).data(), tensor.strides.data()});
    const Index step = batch[0].strides[1];
    const Index pitch = tensor.strides[rows_];
    const Index columns = tensor.shape[columns_];
    const bool is_unpadded = rows == tensor.shape[rows_] && columns % lanes_ == 0;
    const auto is_vectors = [&](Index stride) { return stride >= 0 && stride % lanes_ == 0; };
    if (is_unpadded && tensor.strides[columns_] == 1 && is_vectors(pitch) && batch.rank() <= 1 &&
        is_vectors(step) && is_aligned(tensor.data)) {
      return {tensor.data, counted(pitch / lanes_), counted(step / lanes_)};
    }

    Strides shape{};
    std::ranges::copy(tensor.shape, shape.begin());
    const bool is_shared = batch.rank() <= 1 && step == 0;
    if (is_shared) std::fill_n(shape.begin(), rows_, 1);
    tensor.shape = std::span(shape).first(tensor.rank());
    Strides padded = shape;
    padded[rows_] = rows;
    padded[columns_] = whole_vectors(columns);
    const Index matrix = counted(rows * padded[columns_]);
    const Index bytes = counted(matrix * (is_shared ? 1 : batch.elements())) * size_of(y_.dtype);
    // B is mostly a weight, whose copy stays with it until it changes.
    const Packing copy =
        is_kept ? job_.bound.packing(tensor.position, {}, bytes) : Packing{job_.scratch(bytes), false};
    if (!copy.filled) {
      if (!is_unpadded) job_.gpu.fill_with_zeros(copy.data, bytes);
      copy_into(job_, tensor, copy.data, dense_strides(std::span(padded).first(tensor.rank())).data());
    }
    return {copy.data, counted(padded[columns_] / lanes_), counted(is_shared ? 0 : matrix / lanes_)};
  }

  Job& job_;
  const Tensor& y_;
  // The axes of a matrix.
  const Index rows_, columns_;
  const Index lanes_;
};

}  // namespace

void prepare_gemm(Planner& planner) {
  check_gemm(planner);
  const Tensor &bias = planner.inputs["bias"], &y = planner.outputs["y"];
  if (!planner.ok() || !y) return;
  if (bias && planner.inputs["residual"] && !Product::is_by_column(bias))
    planner.decline("the bias is a residual too");
  planner.keep(planner.id == "gemm@2" ? Epilogue::read(planner, y.dtype, y.shape, y.strides, y.rank() - 1)
                                      : Epilogue{});
}

void run_gemm(const Call& call, Job& job) {
  const auto& epilogue = call.state<Epilogue>();
  const Tensor& y = call.outputs["y"];
  job.tf32 = job.tf32 && y.dtype == DType::kFloat32;
  Tensor sums = epilogue.sums_for(job, y, !is_whole(y));
  const Product product(call, job);
  Target target = product.target_for(sums, call.inputs["bias"], call.inputs["residual"]);
  target.activation = nonlinearity_of(epilogue.activation);
  product.multiply(call.inputs["a"], call.inputs["b"], target);
  if (epilogue.map || sums.data == y.data) return epilogue.finish(job, call, sums);
  const Strides dense = dense_strides(y.shape);
  sums.strides = std::span(dense).first(y.rank());
  copy_into(job, sums, y.data, y.strides.data());
}

}  // namespace visionops::cuda
