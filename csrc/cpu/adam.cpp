#include "../operators.h"
#include "parallel.h"
#include "simd.h"

namespace gchgnn::cpu {
namespace {

GCHGNN_VECTORISED void update(const AdamRows a, int64_t i, int64_t last) {
  for (; i < last; ++i) {
    const int64_t start = a.rows[i] * a.width;
#pragma omp simd
    for (int64_t d = 0; d < a.width; ++d) a.update(start + d, a.grad[i * a.width + d]);
  }
}

}  // namespace

void run(const AdamRows& a, int threads) {
  parallel(a.count, 128, threads, [&](int64_t begin, int64_t end) { update(a, begin, end); });
}

}  // namespace gchgnn::cpu
