#include "../operators.h"
#include "parallel.h"
#include "simd.h"

namespace gchgnn::cpu {
namespace {

template <class T>
GCHGNN_VECTORISED void within(const AttendWithin<T>& a, int64_t segment, int64_t last) {
  const Segments<T>& in = a.in;
  for (; segment < last; ++segment) {
    const int64_t begin = in.ptr[segment], end = in.ptr[segment + 1];
    for (int64_t l = begin; l < end; ++l) a.alpha[l] = std::max(in.raw_score(segment, l), T(0));
    softmax(a.alpha + begin, end - begin);
    T* out = a.out + segment * in.width;
    std::fill_n(out, in.width, T(0));
    for (int64_t l = begin; l < end; ++l) {
      add_scaled(out, a.alpha[l] * in.kept(l), in.values + in.columns[l] * in.width, in.width);
    }
  }
}

template <class T>
GCHGNN_VECTORISED void back_to_scores(const AttendWithinBackward<T>& a, int64_t segment, int64_t last) {
  const Segments<T>& in = a.in;
  for (; segment < last; ++segment) {
    const int64_t begin = in.ptr[segment], end = in.ptr[segment + 1];
    const T* grad = a.grad_out + segment * in.width;
    for (int64_t l = begin; l < end; ++l) {
      a.grad_links[l] = in.kept(l) * dot(grad, in.values + in.columns[l] * in.width, in.width);
    }
    const T mean = dot(a.alpha + begin, a.grad_links + begin, end - begin);
    T total = 0;
    for (int64_t l = begin; l < end; ++l) {
      a.grad_links[l] = in.raw_score(segment, l) > 0 ? a.alpha[l] * (a.grad_links[l] - mean) : 0;
      total += a.grad_links[l];
    }
    a.grad_core_scores[segment] = total;
  }
}

template <class T>
GCHGNN_VECTORISED void back_to_supernodes(const AttendWithinBackward<T>& a, int64_t supernode, int64_t last) {
  const int64_t width = a.in.width;
  for (; supernode < last; ++supernode) {
    T* grad = a.grad_values + supernode * width;
    std::fill_n(grad, width, T(0));
    T total = 0;
    for (int64_t p = a.transposed_ptr[supernode]; p < a.transposed_ptr[supernode + 1]; ++p) {
      const int64_t l = a.transposed_links[p];
      add_scaled(grad, a.alpha[l] * a.in.kept(l), a.grad_out + a.transposed_segments[p] * width, width);
      total += a.grad_links[l];
    }
    a.grad_supernode_scores[supernode] = total;
  }
}

template <class T>
GCHGNN_VECTORISED void sum_tanh(const AttendAcross<T>& a, int64_t part) {
  const int64_t width = a.in.hidden_width;
  T* __restrict total = a.partial + part * width;
  std::fill_n(total, width, T(0));
  for (int64_t row = a.in.part_start(part), end = a.in.part_start(part + 1); row < end; ++row) {
    const T* __restrict hidden = a.in.hidden + row * width;
    for (int64_t h = 0; h < width; ++h) total[h] += hyperbolic_tangent(hidden[h]);
  }
}

template <class T>
GCHGNN_VECTORISED void blend(const AttendAcross<T>& a, int64_t graph, int64_t last) {
  const Stack<T>& in = a.in;
  for (; graph < last; ++graph) {
    T* out = a.out + graph * in.width;
    std::fill_n(out, in.width, T(0));
    for (int64_t k = 0; k < in.types; ++k) {
      add_scaled(out, a.beta[k], in.vectors + (k * in.graphs + graph) * in.width, in.width);
    }
  }
}

template <class T>
GCHGNN_VECTORISED void back_to_vectors(const AttendAcrossBackward<T>& a, int64_t part) {
  const int64_t width = a.in.width;
  const T beta = a.beta[part / kShares];
  T total = 0;
  for (int64_t row = a.in.part_start(part), end = a.in.part_start(part + 1); row < end; ++row) {
    const T* grad = a.grad_out + row % a.in.graphs * width;
    total += dot(grad, a.in.vectors + row * width, width);
    for (int64_t d = 0; d < width; ++d) a.grad_vectors[row * width + d] = beta * grad[d];
  }
  a.partial[part] = total;
}

template <class T>
GCHGNN_VECTORISED void back_to_hidden(const AttendAcrossBackward<T>& a, int64_t part) {
  const int64_t width = a.in.hidden_width;
  const T factor = a.grad_theta[part / kShares] / a.in.graphs, *__restrict query = a.in.query;
  for (int64_t row = a.in.part_start(part), end = a.in.part_start(part + 1); row < end; ++row) {
    const T* __restrict hidden = a.in.hidden + row * width;
    T* __restrict grad = a.grad_hidden + row * width;
    for (int64_t h = 0; h < width; ++h) {
      const T value = hyperbolic_tangent(hidden[h]);
      grad[h] = factor * query[h] * (1 - value * value);
    }
  }
}

}  // namespace

template <class T>
void run(const AttendWithin<T>& a, int threads) {
  parallel(a.in.segments, 64, threads, [&](int64_t begin, int64_t end) { within(a, begin, end); });
}

template <class T>
void run(const AttendWithinBackward<T>& a, int threads) {
  parallel(a.in.segments, 64, threads, [&](int64_t begin, int64_t end) { back_to_scores(a, begin, end); });
  parallel(a.in.supernodes, 64, threads, [&](int64_t begin, int64_t end) { back_to_supernodes(a, begin, end); });
}

template <class T>
void run(const AttendAcross<T>& a, int threads) {
  const Stack<T>& in = a.in;
  parallel(in.types * kShares, 1, threads, [&](int64_t part, int64_t) { sum_tanh(a, part); });
  for (int64_t k = 0; k < in.types; ++k) {
    T* mean = a.mean_tanh + k * in.hidden_width;
    std::fill_n(mean, in.hidden_width, T(0));
    for (int64_t part = k * kShares; part < (k + 1) * kShares; ++part) {
      add_scaled(mean, T(1) / std::max<int64_t>(in.graphs, 1), a.partial + part * in.hidden_width, in.hidden_width);
    }
    a.beta[k] = dot(mean, in.query, in.hidden_width);
  }
  softmax(a.beta, in.types);
  parallel(in.graphs, 64, threads, [&](int64_t begin, int64_t end) { blend(a, begin, end); });
}

template <class T>
void run(const AttendAcrossBackward<T>& a, int threads) {
  const Stack<T>& in = a.in;
  parallel(in.types * kShares, 1, threads, [&](int64_t part, int64_t) { back_to_vectors(a, part); });
  for (int64_t k = 0; k < in.types; ++k) {
    a.grad_theta[k] = sum<T>(kShares, [&](int64_t share) { return a.partial[k * kShares + share]; });
  }
  const T mean = dot(a.beta, a.grad_theta, in.types);
  std::fill_n(a.grad_query, in.hidden_width, T(0));
  for (int64_t k = 0; k < in.types; ++k) {
    a.grad_theta[k] = a.beta[k] * (a.grad_theta[k] - mean);
    add_scaled(a.grad_query, a.grad_theta[k], a.mean_tanh + k * in.hidden_width, in.hidden_width);
  }
  parallel(in.types * kShares, 1, threads, [&](int64_t part, int64_t) { back_to_hidden(a, part); });
}

template void run(const AttendWithin<float>&, int);
template void run(const AttendWithin<double>&, int);
template void run(const AttendWithinBackward<float>&, int);
template void run(const AttendWithinBackward<double>&, int);
template void run(const AttendAcross<float>&, int);
template void run(const AttendAcross<double>&, int);
template void run(const AttendAcrossBackward<float>&, int);
template void run(const AttendAcrossBackward<double>&, int);

}  // namespace gchgnn::cpu
