#include "launch.cuh"

namespace gchgnn::cuda {
namespace {

__global__ void update(const AdamRows a) {
  const int64_t i = thread_index();
  if (i < a.count * a.width) a.update(a.rows[i / a.width] * a.width + i % a.width, a.grad[i]);
}

}  // namespace

void run(const AdamRows& a, Stream stream) { launch_threads(update, a.count * a.width, stream, a); }

}  // namespace gchgnn::cuda
