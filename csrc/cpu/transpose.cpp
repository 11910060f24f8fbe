// A counting sort of the links by column.
#include <algorithm>
#include <numeric>

#include "../operators.h"

namespace gchgnn::cpu {

void run(const Transpose& a, int) {
  int64_t* ends = a.column_ptr;
  std::fill_n(ends, a.column_count + 1, 0);
  for (int64_t link = 0; link < a.links; ++link) ++ends[a.columns[link]];
  std::partial_sum(ends, ends + a.column_count + 1, ends);
  // Filling each column from its end leaves the pointer at its start.
  for (int64_t row = a.row_count - 1; row >= 0; --row) {
    for (int64_t link = a.ptr[row + 1] - 1; link >= a.ptr[row]; --link) {
      const int64_t place = --ends[a.columns[link]];
      a.positions[place] = link;
      a.rows[place] = row;
    }
  }
}

}  // namespace gchgnn::cpu
