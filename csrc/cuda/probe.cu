#include "launch.cuh"

namespace gchgnn::cuda {
namespace {

__global__ void answer(int32_t* out) {
  if (threadIdx.x == 0) *out = 1;
}

}  // namespace

void run(const Probe& a, Stream stream) { launch_blocks(answer, 1, stream, a.answer); }

}  // namespace gchgnn::cuda
