#include "../operators.h"
#include "parallel.h"
#include "simd.h"

namespace gchgnn::cpu {
namespace {

template <class T>
struct Weighted {
  T weight;
  const T* row;
};

// The sum of term(begin) ... term(end - 1). Four rows at a time are fetched together, and pass `out` once.
// visit(i, row) is called while a row is in the cache.
template <class T, class Term, class Visit>
void weighted_sum(T* __restrict out, int64_t width, int64_t begin, int64_t end, Term term, Visit visit) {
  std::fill_n(out, width, T(0));
  int64_t i = begin;
  for (; i + 4 <= end; i += 4) {
    const Weighted<T> p = term(i), q = term(i + 1), r = term(i + 2), s = term(i + 3);
#pragma omp simd
    for (int64_t d = 0; d < width; ++d) {
      out[d] += p.weight * p.row[d] + q.weight * q.row[d] + r.weight * r.row[d] + s.weight * s.row[d];
    }
    visit(i, p.row), visit(i + 1, q.row), visit(i + 2, r.row), visit(i + 3, s.row);
  }
  for (; i < end; ++i) {
    const Weighted<T> p = term(i);
    add_scaled(out, p.weight, p.row, width);
    visit(i, p.row);
  }
}

template <class T>
GCHGNN_VECTORISED void within(const AttendWithin<T>& a, int64_t segment, int64_t last) {
  const Segments<T>& in = a.in;
  for (; segment < last; ++segment) {
    const int64_t begin = in.ptr[segment], end = in.ptr[segment + 1];
    for (int64_t l = begin; l < end; ++l) a.alpha[l] = std::max(in.raw_score(segment, l), T(0));
    softmax(a.alpha + begin, end - begin);
    weighted_sum(
        a.out + segment * in.width, in.width, begin, end,
        [&](int64_t l) { return Weighted<T>{a.alpha[l] * in.kept(l), in.values + in.columns[l] * in.width}; },
        [](int64_t, const T*) {});
  }
}

// One fetch of a segment's gradient serves both the supernode's gradient and the link's.
template <class T>
GCHGNN_VECTORISED void back_to_values(const AttendWithinBackward<T>& a, int64_t supernode, int64_t last) {
  const Segments<T>& in = a.in;
  for (; supernode < last; ++supernode) {
    const T* value = in.values + supernode * in.width;
    weighted_sum(
        a.grad_values + supernode * in.width, in.width, a.transposed_ptr[supernode], a.transposed_ptr[supernode + 1],
        [&](int64_t p) {
          const int64_t l = a.transposed_links[p];
          return Weighted<T>{a.alpha[l] * in.kept(l), a.grad_out + a.transposed_segments[p] * in.width};
        },
        [&](int64_t p, const T* grad) {
          const int64_t l = a.transposed_links[p];
          a.grad_links[l] = in.kept(l) * dot(grad, value, in.width);
        });
  }
}

template <class T>
GCHGNN_VECTORISED void back_to_scores(const AttendWithinBackward<T>& a, int64_t segment, int64_t last) {
  const Segments<T>& in = a.in;
  for (; segment < last; ++segment) {
    const int64_t begin = in.ptr[segment], end = in.ptr[segment + 1];
    const T mean = dot(a.alpha + begin, a.grad_links + begin, end - begin);
    T total = 0;
    for (int64_t l = begin; l < end; ++l) {
      a.grad_links[l] = T(in.raw_score(segment, l) > 0) * a.alpha[l] * (a.grad_links[l] - mean);
      total += a.grad_links[l];
    }
    a.grad_core_scores[segment] = total;
  }
}

template <class T>
void back_to_supernode_scores(const AttendWithinBackward<T>& a, int64_t supernode, int64_t last) {
  for (; supernode < last; ++supernode) {
    T total = 0;
    for (int64_t p = a.transposed_ptr[supernode]; p < a.transposed_ptr[supernode + 1]; ++p) {
      total += a.grad_links[a.transposed_links[p]];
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
  parallel(a.in.supernodes, 64, threads, [&](int64_t begin, int64_t end) { back_to_values(a, begin, end); });
  parallel(a.in.segments, 256, threads, [&](int64_t begin, int64_t end) { back_to_scores(a, begin, end); });
  parallel(a.in.supernodes, 256, threads, [&](int64_t begin, int64_t end) { back_to_supernode_scores(a, begin, end); });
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
