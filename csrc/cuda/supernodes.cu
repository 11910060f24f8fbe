// Work is split by half-edge and by item, never by node, so a hub is spread over many warps.
// The atomics are on integers, whose sums do not depend on their order.
#include "launch.cuh"

namespace gchgnn::cuda {
namespace {

using Word = unsigned long long;  // the type of CUDA's 64-bit atomics

__device__ Word* word(int64_t* address) { return reinterpret_cast<Word*>(address); }

// The row of CSR pointers in which `position` lies.
__device__ int64_t row_of(const int64_t* ptr, int64_t rows, int64_t position) {
  return first_at_least(ptr, 0, rows, position + 1) - 1;
}

struct HalfEdge {
  int64_t first = 0, u = -1, v = -1;  // its graph's first node and its ends; v is -1 if it has no work
};

__device__ HalfEdge locate(const ItemKeys& a, int64_t edge) {
  if (edge >= a.half_edges) return {};
  const int64_t u = row_of(a.edge_ptr, a.nodes, edge), graph = row_of(a.node_ptr, a.graphs, u);
  const int64_t first = a.node_ptr[graph], v = first + a.neighbours[edge];
  if (v >= first && v < a.node_ptr[graph + 1]) return {first, u, v};
  atomicExch(a.fault, 1);
  return {first, u, -1};
}

// Leaves in `keys` each node's sum over its neighbours, and in `workspace` their largest degree.
__global__ void gather_neighbours(const ItemKeys a) {
  const int64_t edge = thread_index();
  const HalfEdge h = locate(a, edge);
  Word total = 0;
  if (h.v >= 0) total = a.rule == Rule::kRefine ? combine(a.colours[h.v], a.edge_key(edge)) : a.degree(h.v);
  Word most = total;
  // Lanes with one source are adjacent; the first of them collects the others, and alone goes to memory.
  for (int distance = 1; distance < kWarp; distance *= 2) {
    const bool same = __shfl_down_sync(kAllLanes, h.u, distance) == h.u && lane() + distance < kWarp;
    const Word other_total = __shfl_down_sync(kAllLanes, total, distance);
    const Word other_most = __shfl_down_sync(kAllLanes, most, distance);
    if (same) {
      total += other_total;
      most = larger(most, other_most);
    }
  }
  if (h.u < 0 || (lane() > 0 && edge > a.edge_ptr[h.u])) return;
  atomicAdd(word(a.keys + h.u), total);
  if (a.rule == Rule::kDegreeProfile) atomicMax(word(a.workspace + h.u), most);
}

__global__ void key_nodes(const ItemKeys a) {
  const int64_t u = thread_index();
  if (u >= a.nodes) return;
  if (a.rule == Rule::kDegreeProfile) {
    a.keys[u] = profile_key(a.degree(u), a.keys[u], a.workspace[u]);
  } else {
    a.keys[u] = item_key(a.colours[u], a.rule == Rule::kRefine ? a.keys[u] : interval(a.degree(u)));
  }
}

__global__ void key_distances(const ItemKeys a) {
  const int64_t u = thread_index();
  if (u < a.nodes && !*a.fault) a.keys[u] = a.distance_key(a.node_ptr[row_of(a.node_ptr, a.graphs, u)], u);
}

// A lane takes a node; the whole warp takes one of high degree.
__global__ void key_h_indices(const ItemKeys a) {
  const int64_t u = thread_index();
  const bool active = u < a.nodes && !*a.fault, heavy = active && a.degree(u) > kWarp;
  const int64_t first = active ? a.node_ptr[row_of(a.node_ptr, a.graphs, u)] : 0;
  int64_t h = active && !heavy ? a.h_index(u, [&](int64_t least) { return a.count_reaching(first, u, least); }) : 0;
  for (unsigned waiting = __ballot_sync(kAllLanes, heavy); waiting; waiting &= waiting - 1) {
    const int served = __ffs(waiting) - 1;
    const int64_t hub = __shfl_sync(kAllLanes, u, served), start = __shfl_sync(kAllLanes, first, served);
    const int64_t found =
        a.h_index(hub, [&](int64_t least) { return warp_sum(a.count_reaching(start, hub, least, lane(), kWarp)); });
    if (lane() == served) h = found;
  }
  if (active) a.keys[u] = h;
}

__device__ bool is_owned(const ItemKeys& a, const HalfEdge& h) {
  return h.v >= 0 && owns_edge(h.u, a.degree(h.u), h.v, a.degree(h.v));
}

__global__ void key_pairs(const ItemKeys a) {
  const int64_t edge = thread_index();
  const HalfEdge h = locate(a, edge);
  if (edge < a.half_edges) a.keys[edge] = is_owned(a, h) ? a.pair_key(h.first, h.u, h.v, edge) : kNoItem;
}

// How many of every `step`-th neighbour of v, from the `start`-th, are also u's.
__device__ int64_t count_common(const ItemKeys& a, int64_t u, int64_t v, int start, int step) {
  int64_t common = 0;
  for (int64_t e = a.edge_ptr[v] + start; e < a.edge_ptr[v + 1]; e += step) {
    const int64_t found = a.seek(u, a.neighbours[e]);
    common += found < a.edge_ptr[u + 1] && a.neighbours[found] == a.neighbours[e];
  }
  return common;
}

// A lane walks the shorter of its edge's two rows; where even that is long, the whole warp does.
__global__ void key_triangles(const ItemKeys a) {
  const int64_t edge = thread_index();
  const HalfEdge h = locate(a, edge);
  const bool owned = is_owned(a, h), heavy = owned && a.degree(h.v) > kWarp;
  int64_t common = owned && !heavy ? count_common(a, h.u, h.v, 0, 1) : 0;
  for (unsigned waiting = __ballot_sync(kAllLanes, heavy); waiting; waiting &= waiting - 1) {
    const int served = __ffs(waiting) - 1;
    const int64_t u = __shfl_sync(kAllLanes, h.u, served), v = __shfl_sync(kAllLanes, h.v, served);
    const int64_t total = warp_sum(count_common(a, u, v, lane(), kWarp));
    if (lane() == served) common = total;
  }
  if (edge < a.half_edges) a.keys[edge] = owned ? triangle_key(common, a.degree(h.u), a.degree(h.v)) : kNoItem;
}

// Each graph has a hash table of two (key, count) slots for each item. Whichever thread raises a count to
// a threshold reports that supernode, so the set is fixed though its order is not.
__global__ void tally(const CollectSupernodes a) {
  const int64_t item = thread_index();
  if (item >= a.items || a.keys[item] == kNoItem) return;
  const int64_t key = a.keys[item], graph = row_of(a.item_ptr, a.graphs, item), begin = a.item_ptr[graph];
  const Word slots = 2 * (a.item_ptr[graph + 1] - begin);
  Word* table = word(a.workspace + 4 * begin);
  Word slot = Word(combine(key, 0)) % slots;
  for (;; slot = slot + 1 == slots ? 0 : slot + 1) {
    const Word held = atomicCAS(table + 2 * slot, Word(kNoItem), Word(key));
    if (held == Word(kNoItem) || held == Word(key)) break;
  }
  const int64_t count = atomicAdd(table + 2 * slot + 1, Word(1)) + 1;
  if (a.is_supernode(count)) a.supernodes[begin + atomicAdd(word(a.sizes + graph), Word(1))] = combine(key, count);
}

constexpr int64_t kSharedKeys = 2048;

// A bitonic sort for each graph. All its comparisons point the same way, so a length that is no power of
// two needs no padding: a partner past the end counts as larger.
__global__ void sort_supernodes(const CollectSupernodes a) {
  __shared__ int64_t staged[kSharedKeys];
  const int64_t size = a.sizes[blockIdx.x];
  int64_t* home = a.supernodes + a.item_ptr[blockIdx.x];
  int64_t* keys = size <= kSharedKeys ? staged : home;
  if (size < 2) return;
  if (keys != home) {
    for (int64_t i = threadIdx.x; i < size; i += kBlock) keys[i] = home[i];
  }
  __syncthreads();
  for (int64_t span = 1; span < size; span *= 2) {
    for (int64_t distance = span; distance; distance /= 2) {
      for (int64_t i = threadIdx.x; i < size; i += kBlock) {
        const int64_t partner = i ^ (distance == span ? 2 * span - 1 : distance);
        if (partner <= i || partner >= size || keys[i] <= keys[partner]) continue;
        const int64_t key = keys[i];
        keys[i] = keys[partner];
        keys[partner] = key;
      }
      __syncthreads();
    }
  }
  if (keys != home) {
    for (int64_t i = threadIdx.x; i < size; i += kBlock) home[i] = keys[i];
  }
}

}  // namespace

void run(const ItemKeys& a, Stream stream) {
  if (a.rule > Rule::kRefine) {
    launch_threads(a.rule == Rule::kTriangles ? key_triangles : key_pairs, a.half_edges, stream, a);
    return;
  }
  clear(a.keys, a.nodes, stream);
  if (a.rule == Rule::kDegreeProfile) clear(a.workspace, a.nodes, stream);
  // Rules that need no sum still rely on this pass to check the neighbours.
  launch_threads(gather_neighbours, a.half_edges, stream, a);
  const auto finish = a.rule == Rule::kDistances ? key_distances : a.rule == Rule::kHIndex ? key_h_indices : key_nodes;
  launch_threads(finish, a.nodes, stream, a);
}

void run(const CollectSupernodes& a, Stream stream) {
  clear(a.workspace, 4 * a.items, stream);
  clear(a.sizes, a.graphs, stream);
  launch_threads(tally, a.items, stream, a);
  launch_blocks(sort_supernodes, a.graphs, stream, a);
}

}  // namespace gchgnn::cuda
