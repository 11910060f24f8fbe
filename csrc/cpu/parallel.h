#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <exception>

namespace gchgnn::cpu {

// Calls body(begin, end, scratch) on pieces of [0, count). Threads take the next piece as they come free,
// which evens out ragged work, and each keeps one Scratch for all of its pieces.
template <class Scratch, class Body>
void parallel_with(int64_t count, int64_t piece, [[maybe_unused]] int threads, Body body) {
  std::atomic<int64_t> next{0};
  std::exception_ptr failure;
#pragma omp parallel num_threads(threads) if (count > piece)
  try {
    Scratch scratch;
    for (int64_t begin; (begin = next.fetch_add(piece)) < count;) {
      body(begin, std::min(begin + piece, count), scratch);
    }
  } catch (...) {  // an exception that left the region would abort the process
#pragma omp critical
    failure = std::current_exception();
  }
  if (failure) std::rethrow_exception(failure);
}

template <class Body>
void parallel(int64_t count, int64_t piece, int threads, Body body) {
  struct Nothing {};
  parallel_with<Nothing>(count, piece, threads, [&](int64_t begin, int64_t end, Nothing) { body(begin, end); });
}

}  // namespace gchgnn::cpu
