// A block builds one row of B B^T, a tile at a time: counts in shared memory, similarities in registers.
#include "launch.cuh"

namespace gchgnn::cuda {
namespace {

constexpr int kEach = 16, kTile = kEach * kBlock;  // a thread's i-th graph is i * kBlock + threadIdx.x

// Orders a tile's graphs by value, and the lower index first among equals. Values are not negative, so
// their bits order as they do.
using Rank = unsigned long long;

__device__ __forceinline__ Rank best_below(const float (&values)[kEach], Rank limit) {
  Rank best = 0;
#pragma unroll
  for (int i = 0; i < kEach; ++i) {
    const Rank rank = Rank(__float_as_uint(values[i])) << 32 | (kTile - (i * kBlock + threadIdx.x));
    if (rank < limit) best = larger(best, rank);
  }
  return best;
}

// Moves the tile's best graphs into a list, for as long as they beat its last.
__device__ __forceinline__ void select(const Metapaths& a, int64_t list, int64_t start, const float (&values)[kEach]) {
  __shared__ Rank of_warp[kWarps];
  const int64_t at = a.list_start(list, blockIdx.x);
  Rank mine = best_below(values, ~Rank(0));
  for (;;) {
    Rank winner = warp_max(mine);
    if (lane() == 0) of_warp[warp()] = winner;
    __syncthreads();
    for (int w = 0; w < kWarps; ++w) winner = larger(winner, of_warp[w]);
    const float value = __uint_as_float(winner >> 32), worst = a.values[at + a.top - 1];
    __syncthreads();
    if (!(value > worst)) return;
    if (mine == winner) {
      a.insert(at, start + kTile - unsigned(winner), value);
      mine = best_below(values, winner);
    }
  }
}

// A warp takes a supernode, and its lanes that supernode's postings within the tile.
__device__ void count_shared(const Metapaths& a, int64_t row, int64_t start, int* counts) {
  for (int64_t link = a.ptr[row] + warp(); link < a.ptr[row + 1]; link += kWarps) {
    int64_t begin = a.posting_ptr[a.columns[link]], end = a.posting_ptr[a.columns[link] + 1];
    if (start) begin = first_at_least(a.postings, begin, end, start);
    if (start + kTile < a.graphs) end = first_at_least(a.postings, begin, end, start + kTile);
#pragma unroll 4
    for (int64_t p = begin + lane(); p < end; p += kWarp) {
      const uint64_t place = a.postings[p] - start;
      if (place < kTile) atomicAdd(counts + place, 1);  // false only if two types claim one supernode
    }
  }
}

__global__ void __launch_bounds__(kBlock) query_row(const Metapaths a) {
  __shared__ int counts[kTile];
  const int64_t query = blockIdx.x;
  for (int64_t i = threadIdx.x; i < (a.types + 1) * a.top; i += kBlock) {
    const int64_t at = a.list_start(i / a.top, query) + i % a.top;
    a.best[at] = -1;
    a.values[at] = 0;
  }
  for (int64_t start = 0; start < a.graphs; start += kTile) {
    const int64_t mine = start + threadIdx.x;
    float total[kEach] = {};
    for (int64_t type = 0; type < a.types; ++type) {
      const int64_t row = type * a.queries + query;
      for (int i = threadIdx.x; i < kTile; i += kBlock) counts[i] = 0;
      __syncthreads();
      count_shared(a, row, start, counts);
      __syncthreads();
      float values[kEach];
#pragma unroll
      for (int i = 0; i < kEach; ++i) {
        const int64_t j = mine + i * kBlock;
        const float shared = a.skip_self && j == query ? 0 : counts[i * kBlock + threadIdx.x];
        const bool scaled = a.normalise && shared > 0;  // a graph past the end shares nothing
        values[i] = scaled ? Metapaths::jaccard(shared, a.query_sizes[row], a.sizes[type * a.graphs + j]) : shared;
        total[i] += values[i];
      }
      if (a.top) select(a, type, start, values);
    }
#pragma unroll
    for (int i = 0; i < kEach; ++i) {
      total[i] /= float(a.types);
      if (!a.top && mine + i * kBlock < a.graphs) a.values[query * a.graphs + mine + i * kBlock] = total[i];
    }
    if (a.top) select(a, a.types, start, total);
  }
}

}  // namespace

void run(const Metapaths& a, Stream stream) { launch_blocks(query_row, a.queries, stream, a); }

}  // namespace gchgnn::cuda
