// One call from Python: its tensors, which arrive as DLPack capsules, checked and unwrapped.
#pragma once

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <optional>
#include <string>
#include <type_traits>

#include "operators.h"

namespace gchgnn {

// The memory layout of DLPack's DLTensor, with which a "dltensor" capsule's content starts.
struct Tensor {
  void* data;
  int32_t device_type, device_id, ndim;
  uint8_t type_code, bits;
  uint16_t lanes;
  const int64_t* shape;
  const int64_t* strides;
  uint64_t byte_offset;
};

// DLPack's device types. The emulator's kernels work on the host's memory.
constexpr int kCpuMemory = 1;
#ifdef GCHGNN_EMULATED
constexpr int kCudaMemory = kCpuMemory;
#else
constexpr int kCudaMemory = 2;
#endif

class Call {
 public:
  // `stream` is a device's number and one of its streams, or nothing for the CPU.
  Call(pybind11::dict arguments, int threads, std::optional<std::pair<int, uintptr_t>> stream)
      : arguments_(std::move(arguments)), threads_(std::max(threads, 1)) {
    if (stream) stream_ = {stream->first, stream->second};
  }

  template <class T>
  T scalar(const char* name) const {
    return arguments_[name].cast<T>();
  }

  int64_t extent(const char* name, int dimension = 0) const {
    const Tensor& t = tensor(name);
    require(dimension < t.ndim, name, "has too few dimensions");
    return t.shape[dimension];
  }

  // The rows that CSR pointers describe.
  int64_t rows(const char* name) const {
    require(extent(name) > 0, name, "is empty");
    return extent(name) - 1;
  }

  bool is_double(const char* name) const { return tensor(name).bits == 64; }

  template <class T>
  T* array(const char* name, std::initializer_list<int64_t> shape) const {
    constexpr int kInteger = 0, kFloat = 2;
    const Tensor& t = tensor(name);
    require(t.type_code == (std::is_integral_v<T> ? kInteger : kFloat) && t.bits == 8 * sizeof(T) && t.lanes == 1, name,
            "has the wrong dtype");
    require(stream_ ? t.device_type == kCudaMemory && t.device_id == stream_->device : t.device_type == kCpuMemory,
            name, "is on the wrong device");
    require(std::equal(shape.begin(), shape.end(), t.shape, t.shape + t.ndim), name, "has the wrong shape");
    int64_t size = 1;
    bool contiguous = true;
    for (int d = t.ndim - 1; d >= 0; size *= t.shape[d--]) {
      contiguous &= !t.strides || t.shape[d] == 1 || t.strides[d] == size;
    }
    require(contiguous || size == 0, name, "is not contiguous");
    return reinterpret_cast<T*>(static_cast<char*>(t.data) + t.byte_offset);
  }

  // Null where Python passed None.
  template <class T>
  T* optional(const char* name, std::initializer_list<int64_t> shape) const {
    return arguments_[name].is_none() ? nullptr : array<T>(name, shape);
  }

  int64_t* workspace(int64_t words) const { return array<int64_t>("workspace", {stream_ ? words : 0}); }

  static void require(bool holds, const char* name, const char* otherwise) {
    if (!holds) throw pybind11::value_error(std::string(name) + " " + otherwise);
  }

  template <class Operator>
  void run(const Operator& arguments) const {
    stream_ ? run_on_cuda(arguments) : run_on_cpu(arguments);
  }

  template <class Operator>
  void run_on_cpu(const Operator& arguments) const {
    require(!stream_, "this kernel", "runs on the CPU only");
    pybind11::gil_scoped_release released;
    cpu::run(arguments, threads_);
  }

  template <class Operator>
  void run_on_cuda([[maybe_unused]] const Operator& arguments) const {
#ifdef GCHGNN_CUDA_ARCHITECTURES
    pybind11::gil_scoped_release released;
    cuda::run(arguments, stream_.value());
#else
    require(false, "this build", "has no CUDA kernels");
#endif
  }

 private:
  const Tensor& tensor(const char* name) const {
    void* content = PyCapsule_GetPointer(arguments_[name].ptr(), "dltensor");
    if (!content) throw pybind11::error_already_set();
    return *static_cast<const Tensor*>(content);
  }

  pybind11::dict arguments_;
  int threads_;
  std::optional<cuda::Stream> stream_;
};

}  // namespace gchgnn
