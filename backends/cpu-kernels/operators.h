// Every operator's kernel, by compute type.
#pragma once

#include "host.h"

namespace visionops::VISIONOPS_ISA {

// These two serve conv2d and its transpose.
template <typename T>
void convolution(const Call& call, Host& host);
template <typename T>
void convolution_backward(const Call& call, Host& host);

template <typename T>
void deformable(const Call& call, Host& host);
template <typename T>
void deformable_backward(const Call& call, Host& host);

template <typename T>
void roi_pool(const Call& call, Host& host);
template <typename T>
void roi_pool_backward(const Call& call, Host& host);
template <typename T>
void roi_align(const Call& call, Host& host);
template <typename T>
void roi_align_backward(const Call& call, Host& host);

template <typename T>
void temporal_shift(const Call& call, Host& host);
template <typename T>
void temporal_shift_step(const Call& call, Host& host);

RunKernel run;

}  // namespace visionops::VISIONOPS_ISA
