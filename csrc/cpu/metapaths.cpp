// One row of B B^T at a time: count, normalise and select, then forget the row.
#include <utility>
#include <vector>

#include "../operators.h"
#include "parallel.h"
#include "simd.h"

namespace gchgnn::cpu {
namespace {

constexpr int64_t kBlock = 512;  // graphs in one cache line of bits

// The postings of common supernodes as bits, which are added 512 graphs at a time. Graph
// 512 * block + 64 * bit + byte is that bit of that byte, so masking one bit leaves 64 byte-wide counters.
struct CommonSupernodes {
  std::vector<int32_t> slot;  // [supernodes]; -1 for a rare one
  std::vector<uint8_t> bits;  // [blocks, count, 64]
  int64_t count = 0, blocks;

  CommonSupernodes(const Metapaths& a, int threads) : slot(a.supernodes), blocks((a.graphs + kBlock - 1) / kBlock) {
    for (int64_t s = 0; s < a.supernodes; ++s) {
      slot[s] = a.posting_ptr[s + 1] - a.posting_ptr[s] > 8 * blocks ? count++ : -1;
    }
    bits.resize(blocks * count * 64);
    parallel(a.supernodes, 1024, threads, [&](int64_t s, int64_t end) {
      for (; s < end; ++s) {
        if (slot[s] < 0) continue;
        for (int64_t p = a.posting_ptr[s]; p < a.posting_ptr[s + 1]; ++p) {
          const int64_t graph = a.postings[p];
          bits[(graph / kBlock * count + slot[s]) * 64 + graph % 64] |= 1 << (graph % kBlock / 64);
        }
      }
    });
  }

  // At most 255 slots, so that no counter overflows.
  void add(const int32_t* slots, int64_t slot_count, float* shared) const {
    typedef uint64_t Line __attribute__((vector_size(64)));
    for (int64_t block = 0; block < blocks; ++block, shared += kBlock) {
      Line counters[8] = {};
      for (int64_t i = 0; i < slot_count; ++i) {
        Line line;
        std::memcpy(&line, &bits[(block * count + slots[i]) * 64], 64);
#pragma GCC unroll 8
        for (int bit = 0; bit < 8; ++bit) counters[bit] += line >> bit & 0x0101010101010101ull;
      }
      uint8_t counts[kBlock];
      std::memcpy(counts, counters, kBlock);
      for (int64_t j = 0; j < kBlock; ++j) shared[j] += counts[j];
    }
  }
};

struct Rows {
  std::vector<float> shared, total;
};

// The `top` largest positive values, the lower index first among equals; then -1 and 0.
void select(const Metapaths& a, const float* row, int64_t list, int64_t query) {
  const int64_t at = a.list_start(list, query);
  const float* values = a.values + at;
  std::fill_n(a.best + at, a.top, -1);
  std::fill_n(a.values + at, a.top, 0.f);
  for (int64_t start = 0; start < a.graphs; start += 64) {  // rows are padded with zeros to whole blocks
    const float worst = values[a.top - 1];
    int better = 0;
#pragma omp simd reduction(| : better)
    for (int j = 0; j < 64; ++j) better |= row[start + j] > worst;
    if (!better) continue;
    for (int64_t j = start; j < start + 64; ++j) {
      if (row[j] > values[a.top - 1]) a.insert(at, j, row[j]);
    }
  }
}

GCHGNN_VECTORISED void query_row(const Metapaths& a, const CommonSupernodes& common, int64_t query,
                                 float* __restrict shared, float* __restrict total) {
  const int64_t graphs = a.graphs;
  std::fill_n(total, graphs, 0.f);
  for (int64_t type = 0; type < a.types; ++type) {
    const int64_t row = type * a.queries + query;
    std::fill_n(shared, graphs, 0.f);
    int32_t slots[255];
    int64_t waiting = 0;
    for (int64_t link = a.ptr[row]; link < a.ptr[row + 1]; ++link) {
      const int64_t s = a.columns[link];
      if (common.slot[s] < 0) {
        for (int64_t p = a.posting_ptr[s]; p < a.posting_ptr[s + 1]; ++p) shared[a.postings[p]] += 1;
        continue;
      }
      slots[waiting++] = common.slot[s];
      if (waiting == 255) common.add(slots, std::exchange(waiting, 0), shared);
    }
    if (waiting) common.add(slots, waiting, shared);
    if (a.skip_self && query < graphs) shared[query] = 0;
    if (a.normalise) {
      const float size = a.query_sizes[row], *sizes = a.sizes + type * graphs;
      for (int64_t j = 0; j < graphs; ++j) shared[j] = Metapaths::jaccard(shared[j], size, sizes[j]);
    }
    for (int64_t j = 0; j < graphs; ++j) total[j] += shared[j];
    if (a.top) select(a, shared, type, query);
  }
  const float types = a.types;
  for (int64_t j = 0; j < graphs; ++j) total[j] /= types;
  if (a.top) {
    select(a, total, a.types, query);
  } else {
    std::copy_n(total, graphs, a.values + query * graphs);
  }
}

}  // namespace

void run(const Metapaths& a, int threads) {
  const CommonSupernodes common(a, threads);
  parallel_with<Rows>(a.queries, 16, threads, [&](int64_t query, int64_t end, Rows& rows) {
    rows.shared.resize(common.blocks * kBlock);
    rows.total.resize(common.blocks * kBlock);
    for (; query < end; ++query) query_row(a, common, query, rows.shared.data(), rows.total.data());
  });
}

}  // namespace gchgnn::cpu
