// The contrastive loss over tiles of anchors, so that anchors x candidates is never stored.
#include "../operators.h"
#include "parallel.h"
#include "product.h"

namespace gchgnn::cpu {
namespace {

constexpr int64_t kTile = 24;          // anchors that one thread scores at a time
constexpr int64_t kBand = 16 * kTile;  // anchors whose gradients reach the candidates together

template <class T>
struct Scratch {
  std::vector<T> scores, positive;
};

// Turns one anchor's dot products into their softmax, and `positive` into the softmax over its positives.
// Returns false for an anchor that adds nothing: one without positives, or with every candidate excluded.
template <class T>
GCHGNN_VECTORISED bool normalise(const Pairs<T>& in, int64_t anchor, T* row, T* positive, T& loss) {
  const int64_t begin = in.positive_ptr[anchor], count = in.positive_ptr[anchor + 1] - begin;
  const int64_t candidates = in.candidate_count;
  const T scale = in.scale;
  for (int64_t j = 0; j < candidates; ++j) row[j] *= scale;
  for (int64_t p = 0; p < count; ++p) positive[p] = row[in.positives[begin + p]];
  for (int64_t p = in.excluded_ptr[anchor]; p < in.excluded_ptr[anchor + 1]; ++p) row[in.excluded[p]] = -kInfinity<T>;
  const T all = softmax(row, candidates);
  const bool counts = count > 0 && all != -kInfinity<T>;
  loss = counts ? all - softmax(positive, count) : 0;
  return counts;
}

template <class T>
void score_tile(const Pairs<T>& in, const Panels<T>& transposed, int64_t begin, int64_t end, T* scores,
                std::vector<T>& positive) {
  positive.resize(in.positive_ptr[end] - in.positive_ptr[begin]);
  std::fill_n(scores, (end - begin) * in.candidate_count, T(0));
  add_product<T>({in.anchors + begin * in.width, in.width, 1}, end - begin, transposed, scores);
}

// Turns one anchor's dot products into the gradient with respect to them.
template <class T>
GCHGNN_VECTORISED void differentiate(const ContrastBackward<T>& a, int64_t anchor, T* row, T* positive) {
  const Pairs<T>& in = a.in;
  const int64_t begin = in.positive_ptr[anchor], candidates = in.candidate_count;
  T loss;
  if (!normalise(in, anchor, row, positive, loss)) {
    std::fill_n(row, candidates, T(0));
    return;
  }
  for (int64_t p = begin; p < in.positive_ptr[anchor + 1]; ++p) row[in.positives[p]] -= positive[p - begin];
  const T factor = a.grad_loss[anchor] * in.scale;
  for (int64_t j = 0; j < candidates; ++j) row[j] *= factor;
}

}  // namespace

template <class T>
void run(const Contrast<T>& a, int threads) {
  const Pairs<T>& in = a.in;
  const Panels<T> transposed({in.candidates, 1, in.width}, in.width, in.candidate_count);
  parallel_with<Scratch<T>>(in.anchor_count, kTile, threads, [&](int64_t begin, int64_t end, Scratch<T>& s) {
    s.scores.resize(kTile * in.candidate_count);
    score_tile(in, transposed, begin, end, s.scores.data(), s.positive);
    for (int64_t i = begin; i < end; ++i) {
      normalise(in, i, s.scores.data() + (i - begin) * in.candidate_count, s.positive.data(), a.loss[i]);
    }
  });
}

template <class T>
void run(const ContrastBackward<T>& a, int threads) {
  const Pairs<T>& in = a.in;
  const int64_t count = in.candidate_count, width = in.width;
  const Panels<T> transposed({in.candidates, 1, width}, width, count);
  const Panels<T> candidates({in.candidates, width, 1}, count, width);
  std::vector<T> band(std::min(kBand, in.anchor_count) * count);
  std::fill_n(a.grad_anchors, in.anchor_count * width, T(0));
  std::fill_n(a.grad_candidates, count * width, T(0));
  for (int64_t first = 0; first < in.anchor_count; first += kBand) {
    const int64_t rows = std::min(kBand, in.anchor_count - first);
    parallel_with<std::vector<T>>(rows, kTile, threads, [&](int64_t begin, int64_t end, std::vector<T>& positive) {
      T* tile = band.data() + begin * count;
      score_tile(in, transposed, first + begin, first + end, tile, positive);
      for (int64_t i = begin; i < end; ++i) differentiate(a, first + i, band.data() + i * count, positive.data());
      add_product<T>({tile, count, 1}, end - begin, candidates, a.grad_anchors + (first + begin) * width);
    });
    const Panels<T> anchors({in.anchors + first * width, width, 1}, rows, width);
    parallel_with<std::vector<T>>(count, 2 * kTile, threads, [&](int64_t begin, int64_t end, std::vector<T>& strip) {
      const int64_t span = end - begin;  // copied, since columns of the band fall in few cache sets
      strip.resize(rows * span);
      for (int64_t i = 0; i < rows; ++i) std::copy_n(band.data() + i * count + begin, span, strip.data() + i * span);
      add_product<T>({strip.data(), 1, span}, span, anchors, a.grad_candidates + begin * width);
    });
  }
}

template void run(const Contrast<float>&, int);
template void run(const Contrast<double>&, int);
template void run(const ContrastBackward<float>&, int);
template void run(const ContrastBackward<double>&, int);

}  // namespace gchgnn::cpu
