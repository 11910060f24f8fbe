// Within a type, a warp owns one output row, so nothing is added atomically and the order of sums is fixed.
#include "launch.cuh"

namespace gchgnn::cuda {
namespace {

constexpr int kEach = 8;  // columns that a lane accumulates at a time

template <class T>
struct Term {
  T weight = 0;
  int64_t row = 0;
};

// out = the sum of term(p).weight * matrix[term(p).row] over p in [begin, end). Lane l evaluates the terms
// begin + l, begin + l + 32, ... and hands them round, so that the loads of rows do not wait for each other.
template <class T, class TermAt>
__device__ void weighted_sum(int64_t begin, int64_t end, TermAt term, const T* matrix, int64_t width, T* out) {
  for (int64_t start = 0; start < width; start += kEach * kWarp) {
    const int64_t column = start + lane();
    T sums[kEach] = {};
    for (int64_t p = begin; p < end; p += kWarp) {
      const Term<T> mine = p + lane() < end ? term(p + lane()) : Term<T>{};
      const int count = end - p < kWarp ? end - p : kWarp;
#pragma unroll 2
      for (int source = 0; source < count; ++source) {
        const T weight = __shfl_sync(kAllLanes, mine.weight, source);
        const T* row = matrix + __shfl_sync(kAllLanes, mine.row, source) * width;
#pragma unroll
        for (int i = 0; i < kEach; ++i) {
          if (column + i * kWarp < width) sums[i] += weight * row[column + i * kWarp];
        }
      }
    }
#pragma unroll
    for (int i = 0; i < kEach; ++i) {
      if (column + i * kWarp < width) out[column + i * kWarp] = sums[i];
    }
  }
}

template <class T>
__device__ T warp_dot(const T* x, const T* y, int64_t count) {
  T total = 0;
  for (int64_t i = lane(); i < count; i += kWarp) total += x[i] * y[i];
  return warp_sum(total);
}

// In place. Lane l touches only the entries l, l + 32, ...
template <class T>
__device__ void warp_softmax(T* x, int64_t count) {
  T top = -INFINITY, total = 0;
  for (int64_t i = lane(); i < count; i += kWarp) top = larger(top, x[i]);
  top = warp_max(top);
  for (int64_t i = lane(); i < count; i += kWarp) total += x[i] = exp(x[i] - top);
  total = warp_sum(total);
  for (int64_t i = lane(); i < count; i += kWarp) x[i] /= total;
}

template <class T>
__global__ void __launch_bounds__(kBlock) within(const AttendWithin<T> a) {
  const Segments<T>& in = a.in;
  const int64_t segment = warp_index();
  if (segment >= in.segments) return;
  const int64_t begin = in.ptr[segment], end = in.ptr[segment + 1];
  for (int64_t l = begin + lane(); l < end; l += kWarp) a.alpha[l] = larger(T(0), in.raw_score(segment, l));
  warp_softmax(a.alpha + begin, end - begin);
  const auto term = [&](int64_t l) { return Term<T>{a.alpha[l] * in.kept(l), in.columns[l]}; };
  weighted_sum(begin, end, term, in.values, in.width, a.out + segment * in.width);
}

template <class T>
__global__ void back_to_scores(const AttendWithinBackward<T> a) {
  const Segments<T>& in = a.in;
  const int64_t segment = warp_index();
  if (segment >= in.segments) return;
  const int64_t begin = in.ptr[segment], end = in.ptr[segment + 1];
  for (int64_t l = begin; l < end; ++l) {
    const T slope = warp_dot(a.grad_out + segment * in.width, in.values + in.columns[l] * in.width, in.width);
    if ((l - begin) % kWarp == lane()) a.grad_links[l] = in.kept(l) * slope;  // by the lane that reads it below
  }
  const T mean = warp_dot(a.alpha + begin, a.grad_links + begin, end - begin);
  T total = 0;
  for (int64_t l = begin + lane(); l < end; l += kWarp) {
    total += a.grad_links[l] = in.raw_score(segment, l) > 0 ? a.alpha[l] * (a.grad_links[l] - mean) : 0;
  }
  total = warp_sum(total);
  if (lane() == 0) a.grad_core_scores[segment] = total;
}

template <class T>
__global__ void __launch_bounds__(kBlock) back_to_supernodes(const AttendWithinBackward<T> a) {
  const int64_t supernode = warp_index();
  if (supernode >= a.in.supernodes) return;
  const int64_t begin = a.transposed_ptr[supernode], end = a.transposed_ptr[supernode + 1];
  const auto term = [&](int64_t p) {
    const int64_t l = a.transposed_links[p];
    return Term<T>{a.alpha[l] * a.in.kept(l), a.transposed_segments[p]};
  };
  weighted_sum(begin, end, term, a.grad_out, a.in.width, a.grad_values + supernode * a.in.width);
  T total = 0;
  for (int64_t p = begin + lane(); p < end; p += kWarp) total += a.grad_links[a.transposed_links[p]];
  total = warp_sum(total);
  if (lane() == 0) a.grad_supernode_scores[supernode] = total;
}

// The sum over the block's warps of each lane's value, for warp 0. A block calls it once.
template <class T>
__device__ T sum_over_warps(T value) {
  __shared__ T values[kWarps][kWarp];
  values[warp()][lane()] = value;
  __syncthreads();
  T total = 0;
  for (int w = 0; w < kWarps; ++w) total += values[w][lane()];
  return total;
}

template <class T>
__host__ __device__ int64_t hidden_strips(const Stack<T>& in) {
  return (in.hidden_width + kWarp - 1) / kWarp;
}

// A block takes 32 columns of one share of one type, and each of its warps some of the rows.
template <class T>
__global__ void sum_tanh(const AttendAcross<T> a) {
  const int64_t width = a.in.hidden_width, part = blockIdx.x / hidden_strips(a.in);
  const int64_t h = blockIdx.x % hidden_strips(a.in) * kWarp + lane();
  T total = 0;
  for (int64_t row = a.in.part_start(part) + warp(); h < width && row < a.in.part_start(part + 1); row += kWarps) {
    total += tanh(a.in.hidden[row * width + h]);
  }
  total = sum_over_warps(total);
  if (warp() == 0 && h < width) a.partial[part * width + h] = total;
}

template <class T>
__global__ void weigh_types(const AttendAcross<T> a) {
  const int64_t width = a.in.hidden_width;
  for (int64_t k = warp(); k < a.in.types; k += kWarps) {
    for (int64_t h = lane(); h < width; h += kWarp) {
      T total = 0;
      for (int64_t part = k * kShares; part < (k + 1) * kShares; ++part) total += a.partial[part * width + h];
      a.mean_tanh[k * width + h] = total / larger<int64_t>(a.in.graphs, 1);
    }
    const T theta = warp_dot(a.mean_tanh + k * width, a.in.query, width);
    if (lane() == 0) a.beta[k] = theta;
  }
  __syncthreads();
  if (warp() == 0) warp_softmax(a.beta, a.in.types);
}

template <class T>
__global__ void blend(const AttendAcross<T> a) {
  const int64_t i = thread_index(), size = a.in.graphs * a.in.width;
  if (i >= size) return;
  T total = 0;
  for (int64_t k = 0; k < a.in.types; ++k) total += a.beta[k] * a.in.vectors[k * size + i];
  a.out[i] = total;
}

template <class T>
__global__ void back_to_vectors(const AttendAcrossBackward<T> a) {
  const Stack<T>& in = a.in;
  const int64_t part = blockIdx.x, type = part / kShares, end = in.part_start(part + 1) * in.width;
  T total = 0;
  for (int64_t i = in.part_start(part) * in.width + threadIdx.x; i < end; i += kBlock) {
    const T grad = a.grad_out[i - type * in.graphs * in.width];
    total += grad * in.vectors[i];
    a.grad_vectors[i] = a.beta[type] * grad;
  }
  total = sum_over_warps(total);
  if (warp() != 0) return;
  total = warp_sum(total);
  if (lane() == 0) a.partial[part] = total;
}

template <class T>
__global__ void back_to_query(const AttendAcrossBackward<T> a) {
  const Stack<T>& in = a.in;
  if (warp() == 0) {
    for (int64_t k = lane(); k < in.types; k += kWarp) {
      T total = 0;
      for (int64_t share = 0; share < kShares; ++share) total += a.partial[k * kShares + share];
      a.grad_theta[k] = total;
    }
    const T mean = warp_dot(a.beta, a.grad_theta, in.types);
    for (int64_t k = lane(); k < in.types; k += kWarp) a.grad_theta[k] = a.beta[k] * (a.grad_theta[k] - mean);
  }
  __syncthreads();
  for (int64_t h = threadIdx.x; h < in.hidden_width; h += kBlock) {
    T total = 0;
    for (int64_t k = 0; k < in.types; ++k) total += a.grad_theta[k] * a.mean_tanh[k * in.hidden_width + h];
    a.grad_query[h] = total;
  }
}

template <class T>
__global__ void back_to_hidden(const AttendAcrossBackward<T> a) {
  const int64_t i = thread_index(), size = a.in.graphs * a.in.hidden_width;
  if (i >= a.in.types * size) return;
  const T value = tanh(a.in.hidden[i]);
  a.grad_hidden[i] = a.grad_theta[i / size] / a.in.graphs * a.in.query[i % a.in.hidden_width] * (1 - value * value);
}

}  // namespace

template <class T>
void run(const AttendWithin<T>& a, Stream stream) {
  launch_warps(within<T>, a.in.segments, stream, a);
}

template <class T>
void run(const AttendWithinBackward<T>& a, Stream stream) {
  launch_warps(back_to_scores<T>, a.in.segments, stream, a);
  launch_warps(back_to_supernodes<T>, a.in.supernodes, stream, a);
}

template <class T>
void run(const AttendAcross<T>& a, Stream stream) {
  launch_blocks(sum_tanh<T>, a.in.types * kShares * hidden_strips(a.in), stream, a);
  launch_blocks(weigh_types<T>, 1, stream, a);
  launch_threads(blend<T>, a.in.graphs * a.in.width, stream, a);
}

template <class T>
void run(const AttendAcrossBackward<T>& a, Stream stream) {
  launch_blocks(back_to_vectors<T>, a.in.types * kShares, stream, a);
  launch_blocks(back_to_query<T>, 1, stream, a);
  launch_threads(back_to_hidden<T>, a.in.types * a.in.graphs * a.in.hidden_width, stream, a);
}

template void run(const AttendWithin<float>&, Stream);
template void run(const AttendWithin<double>&, Stream);
template void run(const AttendWithinBackward<float>&, Stream);
template void run(const AttendWithinBackward<double>&, Stream);
template void run(const AttendAcross<float>&, Stream);
template void run(const AttendAcross<double>&, Stream);
template void run(const AttendAcrossBackward<float>&, Stream);
template void run(const AttendAcrossBackward<double>&, Stream);

}  // namespace gchgnn::cuda
