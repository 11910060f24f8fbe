// The integer arithmetic behind supernode keys, shared by every device.
// Saved models hold these keys, so nothing here may change.
#pragma once

#include <cstdint>

#ifdef __CUDACC__
#define GCHGNN_SHARED __host__ __device__ inline
#else
#define GCHGNN_SHARED inline
#endif

namespace gchgnn {

// Marks a node or half-edge that stands for no subgraph. Real item keys are odd.
constexpr int64_t kNoItem = 0;

// An order-sensitive hash of two words; the scrambling is SplitMix64's.
GCHGNN_SHARED int64_t combine(int64_t first, int64_t second) {
  uint64_t x = (uint64_t(first) + 1) * 0x9E3779B97F4A7C15ull + uint64_t(second);
  x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9ull;
  x = (x ^ (x >> 27)) * 0x94D049BB133111EBull;
  return int64_t(x ^ (x >> 31));
}

GCHGNN_SHARED int64_t item_key(int64_t first, int64_t second) { return combine(first, second) | 1; }

// Exact below 8, then three intervals to a doubling.
GCHGNN_SHARED int64_t interval(int64_t value) {
  if (value < 8) return value;
  int octave = 3;
  while (value >> (octave + 1)) ++octave;
  return 3 * octave - 4 + (3 * value >> octave);
}

// The counts 1, 2, 3, 4, 6, 8, 12, ... at which "at least this many copies" is a supernode.
GCHGNN_SHARED bool is_threshold(int64_t count) { return count <= 3 * (count & -count); }

// An edge is keyed once, at the half-edge that leaves its end of higher degree.
GCHGNN_SHARED bool owns_edge(int64_t u, int64_t degree_u, int64_t v, int64_t degree_v) {
  return degree_u > degree_v || (degree_u == degree_v && u < v);
}

GCHGNN_SHARED int64_t profile_key(int64_t degree, int64_t degree_sum, int64_t largest) {
  const int64_t mean = degree ? (2 * degree_sum + degree) / (2 * degree) : 0;
  return item_key(combine(interval(degree), interval(mean)), interval(largest));
}

GCHGNN_SHARED int64_t triangle_key(int64_t common, int64_t degree_u, int64_t degree_v) {
  const int64_t either = degree_u + degree_v - 2 - common;
  return item_key(interval(common), either > 0 ? 10 * common / either : 0);
}

}  // namespace gchgnn
