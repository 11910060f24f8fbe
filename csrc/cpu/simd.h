// Small loops written so that the compiler vectorises them, with a fixed order of summation.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>

// Compiles a function, and all that it calls, for each SIMD level; the loader picks one.
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) && __GNUC__ >= 12
#define GCHGNN_CLONES
#define GCHGNN_VECTORISED __attribute__((target_clones("default", "arch=x86-64-v3", "arch=x86-64-v4"), flatten))
#else
#define GCHGNN_VECTORISED
#endif

namespace gchgnn::cpu {

// The x86-64 level of the clones in use, or 0 where there are none.
inline int clone_level() {
#ifdef GCHGNN_CLONES
  return __builtin_cpu_supports("x86-64-v4") ? 4 : __builtin_cpu_supports("x86-64-v3") ? 3 : 1;
#else
  return 0;
#endif
}

template <class T>
constexpr T kInfinity = std::numeric_limits<T>::infinity();

inline double exponential(double x) { return std::exp(x); }

// exp(x) = 2^n exp(r) with |r| <= ln(2) / 2, where a Taylor series of degree 7 is exact in float.
inline float exponential(float x) {
  constexpr float kRound = 12582912.f;  // adding 1.5 * 2^23 leaves the nearest integer in the low bits
  const float clamped = std::min(std::max(x, -87.f), 87.f);
  const float shifted = clamped * 1.44269504f + kRound, n = shifted - kRound;
  const float r = clamped - n * 0.693145752f - n * 1.42860677e-6f;
  float series = 1 / 5040.f;
  for (float term : {1 / 720.f, 1 / 120.f, 1 / 24.f, 1 / 6.f, 0.5f, 1.f, 1.f}) series = series * r + term;
  uint32_t bits;
  std::memcpy(&bits, &shifted, 4);
  bits = (bits + 127) << 23;
  float power;
  std::memcpy(&power, &bits, 4);
  return x < -87.f ? 0.f : series * power;
}

template <class T>
T hyperbolic_tangent(T x) {
  return 1 - 2 / (exponential(2 * x) + 1);
}

// Folds term(0) ... term(count - 1) into `start` with `join`, in 16 independent lanes.
template <class T, class Term, class Join>
T fold(int64_t count, T start, Term term, Join join) {
  constexpr int kLanes = 16;
  T lanes[kLanes];
  std::fill_n(lanes, kLanes, start);
  int64_t i = 0;
  for (; i + kLanes <= count; i += kLanes) {
#pragma omp simd
    for (int lane = 0; lane < kLanes; ++lane) lanes[lane] = join(lanes[lane], term(i + lane));
  }
  for (; i < count; ++i) start = join(start, term(i));
#pragma GCC unroll 4
  for (int half = kLanes / 2; half; half /= 2) {
    for (int lane = 0; lane < half; ++lane) lanes[lane] = join(lanes[lane], lanes[lane + half]);
  }
  return join(start, lanes[0]);
}

template <class T, class Term>
T sum(int64_t count, Term term) {
  return fold<T>(count, 0, term, [](T a, T b) { return a + b; });
}

// NaN if any entry is.
template <class T>
T largest(const T* x, int64_t count) {
  return fold<T>(
      count, -kInfinity<T>, [=](int64_t i) { return x[i]; }, [](T a, T b) { return a > b || a != a ? a : b; });
}

template <class T>
T dot(const T* x, const T* y, int64_t count) {
  return sum<T>(count, [=](int64_t i) { return x[i] * y[i]; });
}

template <class T>
void add_scaled(T* __restrict to, T factor, const T* __restrict x, int64_t count) {
  for (int64_t i = 0; i < count; ++i) to[i] += factor * x[i];
}

// Replaces x by its softmax, and returns log(sum(exp(x))): -infinity, with x as it was, if there is no term.
template <class T>
T softmax(T* x, int64_t count) {
  const T top = largest(x, count);
  if (top == -kInfinity<T>) return top;
  for (int64_t i = 0; i < count; ++i) x[i] = exponential(x[i] - top);
  const T total = sum<T>(count, [=](int64_t i) { return x[i]; }), share = 1 / total;
  for (int64_t i = 0; i < count; ++i) x[i] *= share;
  return top + std::log(total);
}

}  // namespace gchgnn::cpu
