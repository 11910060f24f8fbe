// Launching kernels, and the warp-wide steps that they share.
#pragma once

#include <cuda_runtime.h>

#include <algorithm>
#include <stdexcept>
#include <string>

#include "../operators.h"

namespace gchgnn::cuda {

constexpr int kWarp = 32, kBlock = 256, kWarps = kBlock / kWarp;
constexpr unsigned kAllLanes = 0xFFFFFFFF;

inline void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(std::string("CUDA: ") + cudaGetErrorString(status));
}

// A block for each unit of work. 2^31 blocks of 256 threads index far more than a device can hold.
template <class... Arguments>
void launch_blocks(void (*kernel)(Arguments...), int64_t blocks, Stream stream, Arguments... arguments) {
  if (blocks == 0) return;
  if (blocks > INT32_MAX) throw std::length_error("CUDA: too many blocks for one launch");
  cudaLaunchConfig_t config = {};
  config.gridDim = dim3(unsigned(blocks));
  config.blockDim = dim3(kBlock);
  config.stream = reinterpret_cast<cudaStream_t>(stream.handle);
  check(cudaSetDevice(stream.device));
  check(cudaLaunchKernelEx(&config, kernel, arguments...));
}

template <class Arguments>
void launch_warps(void (*kernel)(Arguments), int64_t warps, Stream stream, Arguments arguments) {
  launch_blocks(kernel, (warps + kWarps - 1) / kWarps, stream, arguments);
}

template <class Arguments>
void launch_threads(void (*kernel)(Arguments), int64_t threads, Stream stream, Arguments arguments) {
  launch_blocks(kernel, (threads + kBlock - 1) / kBlock, stream, arguments);
}

template <class T>
void clear(T* array, int64_t count, Stream stream) {
  if (count == 0) return;
  check(cudaSetDevice(stream.device));
  check(cudaMemsetAsync(array, 0, count * sizeof(T), reinterpret_cast<cudaStream_t>(stream.handle)));
}

__device__ inline int64_t thread_index() { return int64_t(blockIdx.x) * kBlock + threadIdx.x; }
__device__ inline int64_t warp_index() { return thread_index() / kWarp; }
__device__ inline int lane() { return threadIdx.x % kWarp; }
__device__ inline int warp() { return threadIdx.x / kWarp; }

template <class T>
__device__ T larger(T a, T b) {
  return a > b ? a : b;
}

// Every lane gets the result, summed in a fixed order.
template <class T>
__device__ T warp_sum(T value) {
  for (int distance = kWarp / 2; distance; distance /= 2) value += __shfl_xor_sync(kAllLanes, value, distance);
  return value;
}

template <class T>
__device__ T warp_max(T value) {
  for (int distance = kWarp / 2; distance; distance /= 2) {
    value = larger(value, __shfl_xor_sync(kAllLanes, value, distance));
  }
  return value;
}

}  // namespace gchgnn::cuda
