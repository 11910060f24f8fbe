#include "../operators.h"
#include "simd.h"

namespace gchgnn::cpu {

const char* simd_level() {
  const int level = clone_level();
  return level == 4 ? "AVX-512" : level == 3 ? "AVX2" : "baseline";
}

bool threaded() {
#ifdef _OPENMP
  return true;
#else
  return false;
#endif
}

}  // namespace gchgnn::cpu
