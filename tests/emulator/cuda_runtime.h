// Stands in for CUDA's header, so that the .cu sources compile for the host. Blocks run one after another,
// and a block's threads are fibers on one host thread: shared memory is a static, and atomics are plain.
#pragma once

#include <math.h>

#include <cstdint>
#include <cstring>
#include <functional>
#include <utility>

#define __global__
#define __device__
#define __host__
#define __shared__ static
#define __forceinline__ inline
#define __launch_bounds__(threads)
#define __syncthreads() emulator::barrier(__FILE_NAME__, __LINE__)

struct dim3 {
  unsigned x;
  dim3(unsigned x = 1) : x(x) {}
};

inline dim3 threadIdx, blockIdx;

enum cudaError_t { cudaSuccess, cudaErrorLaunchFailure };
using cudaStream_t = void*;

struct cudaLaunchConfig_t {
  dim3 gridDim, blockDim;
  cudaStream_t stream;
};

namespace emulator {

// False if threads wait for each other in vain, as at a barrier or shuffle that only some of them reach.
bool launch(unsigned blocks, unsigned threads, const std::function<void()>& kernel);
void barrier(const char* file, int line);
// Waits until every lane of the warp has offered a word, and returns those.
const uint64_t* exchange(unsigned mask, uint64_t word);

template <class To, class From>
To bits(From from) {
  To to = 0;
  std::memcpy(&to, &from, sizeof(To) < sizeof(From) ? sizeof(To) : sizeof(From));
  return to;
}

}  // namespace emulator

inline const char* cudaGetErrorString(cudaError_t) { return "the threads of an emulated block diverged"; }
inline cudaError_t cudaSetDevice(int) { return cudaSuccess; }

inline cudaError_t cudaMemsetAsync(void* to, int byte, size_t count, cudaStream_t) {
  std::memset(to, byte, count);
  return cudaSuccess;
}

template <class... Arguments>
cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t* config, void (*kernel)(Arguments...), Arguments... arguments) {
  const bool done = emulator::launch(config->gridDim.x, config->blockDim.x, [&] { kernel(arguments...); });
  return done ? cudaSuccess : cudaErrorLaunchFailure;
}

template <class T>
T __shfl_sync(unsigned mask, T value, unsigned lane) {
  return emulator::bits<T>(emulator::exchange(mask, emulator::bits<uint64_t>(value))[lane % 32]);
}

template <class T>
T __shfl_xor_sync(unsigned mask, T value, unsigned flip) {
  return __shfl_sync(mask, value, threadIdx.x ^ flip);
}

template <class T>
T __shfl_down_sync(unsigned mask, T value, unsigned distance) {
  return __shfl_sync(mask, value, threadIdx.x + (threadIdx.x % 32 + distance < 32 ? distance : 0));
}

inline unsigned __ballot_sync(unsigned mask, bool vote) {
  const uint64_t* votes = emulator::exchange(mask, vote);
  unsigned result = 0;
  for (int lane = 0; lane < 32; ++lane) result |= unsigned(votes[lane]) << lane;
  return result;
}

inline int __ffs(unsigned x) { return __builtin_ffs(x); }
inline unsigned __float_as_uint(float x) { return emulator::bits<unsigned>(x); }
inline float __uint_as_float(unsigned x) { return emulator::bits<float>(x); }

// For integers only, so that a floating-point atomic does not compile.
template <class T>
using Integer = std::enable_if_t<std::is_integral_v<T>, T>;

template <class T>
Integer<T> atomicExch(T* at, T value) {
  return std::exchange(*at, value);
}

template <class T>
Integer<T> atomicAdd(T* at, T value) {
  return atomicExch(at, *at + value);
}

template <class T>
Integer<T> atomicMax(T* at, T value) {
  return atomicExch(at, *at > value ? *at : value);
}

template <class T>
Integer<T> atomicCAS(T* at, T expected, T value) {
  return atomicExch(at, *at == expected ? value : *at);
}
