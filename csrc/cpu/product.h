// A matrix product whose order of summation is fixed, which a threaded BLAS does not promise.
#pragma once

#include <vector>

#include "simd.h"

namespace gchgnn::cpu {

template <class T>
struct Strided {
  const T* data;
  int64_t row_stride, column_stride;
};

// The right-hand matrix, cut into zero-padded panels of 256 bytes' width.
template <class T>
struct Panels {
  static constexpr int64_t kWidth = 256 / sizeof(T);
  int64_t depth, columns;
  std::vector<T> data;  // [panels, depth, kWidth]

  Panels(Strided<T> from, int64_t depth, int64_t columns)
      : depth(depth), columns(columns), data((columns + kWidth - 1) / kWidth * depth * kWidth) {
    for (int64_t start = 0; start < columns; start += kWidth) {
      for (int64_t k = 0; k < depth; ++k) {
        for (int64_t j = 0; j < std::min(kWidth, columns - start); ++j) {
          data[start * depth + k * kWidth + j] = from.data[k * from.row_stride + (start + j) * from.column_stride];
        }
      }
    }
  }
};

// Keeps a tile of 6 rows by kVectors vectors in registers along the whole depth.
template <int kBytes, int kVectors, class T>
void add_tiles(Strided<T> left, int64_t rows, const Panels<T>& right, T* out) {
  typedef T Vector __attribute__((vector_size(kBytes)));
  constexpr int64_t kRows = 6, kLanes = kBytes / sizeof(T), kSpan = kVectors * kLanes, kWidth = Panels<T>::kWidth;
  for (int64_t column = 0; column < right.columns; column += kSpan) {
    const T* panel = right.data.data() + column / kWidth * kWidth * right.depth + column % kWidth;
    for (int64_t row = 0; row < rows; row += kRows) {
      const T* starts[kRows];
      for (int i = 0; i < kRows; ++i) starts[i] = left.data + std::min(row + i, rows - 1) * left.row_stride;
      Vector tile[kRows][kVectors] = {};
      for (int64_t k = 0; k < right.depth; ++k) {
#pragma GCC unroll 4
        for (int v = 0; v < kVectors; ++v) {
          Vector line;
          std::memcpy(&line, panel + k * kWidth + v * kLanes, kBytes);
#pragma GCC unroll 6
          for (int i = 0; i < kRows; ++i) tile[i][v] += starts[i][k * left.column_stride] * line;
        }
      }
      T result[kRows][kSpan];
      std::memcpy(result, tile, sizeof result);
      for (int i = 0; i < std::min(kRows, rows - row); ++i) {
        add_scaled(out + (row + i) * right.columns + column, T(1), result[i], std::min(kSpan, right.columns - column));
      }
    }
  }
}

// out [rows, right.columns] += left [rows, right.depth] * right
template <class T>
GCHGNN_VECTORISED void add_product(Strided<T> left, int64_t rows, const Panels<T>& right, T* out) {
  const int level = clone_level();
  if (level == 4) {
    add_tiles<64, 4>(left, rows, right, out);
  } else if (level == 3) {
    add_tiles<32, 2>(left, rows, right, out);
  } else {
    add_tiles<16, 2>(left, rows, right, out);
  }
}

}  // namespace gchgnn::cpu
