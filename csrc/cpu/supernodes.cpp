#include <vector>

#include "../operators.h"
#include "parallel.h"
#include "simd.h"

namespace gchgnn::cpu {
namespace {

int64_t node_key(const ItemKeys& a, int64_t first, int64_t u) {
  if (a.rule == Rule::kDegree) return item_key(a.colours[u], interval(a.degree(u)));
  if (a.rule == Rule::kDistances) return a.distance_key(first, u);
  if (a.rule == Rule::kHIndex) return a.h_index(u, [&](int64_t least) { return a.count_reaching(first, u, least); });
  if (a.rule == Rule::kRefine) {
    uint64_t around = 0;  // a sum of hashes stands for a multiset without sorting it
    for (int64_t e = a.edge_ptr[u]; e < a.edge_ptr[u + 1]; ++e) {
      around += combine(a.colours[first + a.neighbours[e]], a.edge_key(e));
    }
    return item_key(a.colours[u], around);
  }
  int64_t total = 0, most = 0;
  for (int64_t e = a.edge_ptr[u]; e < a.edge_ptr[u + 1]; ++e) {
    const int64_t degree = a.degree(first + a.neighbours[e]);
    total += degree;
    most = std::max(most, degree);
  }
  return profile_key(a.degree(u), total, most);
}

template <class Key>
void key_edges_of(const ItemKeys& a, int64_t first, int64_t u, Key key) {
  for (int64_t e = a.edge_ptr[u]; e < a.edge_ptr[u + 1]; ++e) {
    const int64_t v = first + a.neighbours[e];
    a.keys[e] = owns_edge(u, a.degree(u), v, a.degree(v)) ? key(v, e) : kNoItem;
  }
}

// Where rows of bits are no longer than the mean row of neighbours, intersect those.
void dense_triangles(const ItemKeys& a, int64_t first, int64_t last, int64_t words, uint64_t* bits) {
  const auto row = [&](int64_t u) { return bits + (u - first) * words; };
  for (int64_t u = first; u < last; ++u) {
    for (int64_t e = a.edge_ptr[u]; e < a.edge_ptr[u + 1]; ++e) {
      row(u)[a.neighbours[e] / 64] |= uint64_t(1) << a.neighbours[e] % 64;
    }
  }
  for (int64_t u = first; u < last; ++u) {
    key_edges_of(a, first, u, [&](int64_t v, int64_t) {
      int64_t common = 0;
      for (int64_t w = 0; w < words; ++w) common += __builtin_popcountll(row(u)[w] & row(v)[w]);
      return triangle_key(common, a.degree(u), a.degree(v));
    });
  }
}

// Otherwise mark the owner's neighbours and walk the other end's, which are fewer: a hub costs its degree.
void sparse_triangles(const ItemKeys& a, int64_t first, int64_t last, uint64_t* marks) {
  for (int64_t u = first; u < last; ++u) {
    const uint64_t mark = u + 1;
    for (int64_t e = a.edge_ptr[u]; e < a.edge_ptr[u + 1]; ++e) marks[a.neighbours[e]] = mark;
    key_edges_of(a, first, u, [&](int64_t v, int64_t) {
      int64_t common = 0;
      for (int64_t e = a.edge_ptr[v]; e < a.edge_ptr[v + 1]; ++e) common += marks[a.neighbours[e]] == mark;
      return triangle_key(common, a.degree(u), a.degree(v));
    });
  }
}

GCHGNN_VECTORISED bool stays_inside(const int32_t* neighbours, int64_t count, int64_t nodes) {
  uint32_t most = 0;  // negative numbers come out above any size
  for (int64_t e = 0; e < count; ++e) most = std::max(most, uint32_t(neighbours[e]));
  return count == 0 || most < std::min<int64_t>(nodes, INT32_MAX);
}

GCHGNN_VECTORISED void key_graph(const ItemKeys& a, int64_t first, int64_t last, uint64_t* scratch, int64_t words) {
  if (a.rule <= Rule::kRefine) {
    for (int64_t u = first; u < last; ++u) a.keys[u] = node_key(a, first, u);
  } else if (a.rule != Rule::kTriangles) {
    for (int64_t u = first; u < last; ++u) {
      key_edges_of(a, first, u, [&](int64_t v, int64_t e) { return a.pair_key(first, u, v, e); });
    }
  } else if (words) {
    dense_triangles(a, first, last, words, scratch);
  } else {
    sparse_triangles(a, first, last, scratch);
  }
}

struct Tally {
  int64_t key = kNoItem, count = 0;
};

void collect_graph(const CollectSupernodes& a, int64_t graph, std::vector<Tally>& table) {
  const int64_t begin = a.item_ptr[graph], end = a.item_ptr[graph + 1];
  int bits = 1;
  while (int64_t(1) << bits < 3 * (end - begin) / 2 + 1) ++bits;
  table.assign(size_t(1) << bits, Tally{});
  int64_t* found = a.supernodes + begin;
  int64_t size = 0;
  for (int64_t item = begin; item < end; ++item) {
    const int64_t key = a.keys[item];
    if (key == kNoItem) continue;
    size_t slot = uint64_t(key) * 0x9E3779B97F4A7C15ull >> (64 - bits);
    while (table[slot].key != key && table[slot].key != kNoItem) slot = (slot + 1) & (table.size() - 1);
    table[slot].key = key;
    const int64_t count = ++table[slot].count;
    if (a.is_supernode(count)) found[size++] = combine(key, count);
  }
  std::sort(found, found + size);
  a.sizes[graph] = size;
}

// Small enough that a few large graphs spread over the threads, large enough to amortise taking a piece.
int64_t graphs_per_piece(int64_t graphs) { return std::clamp<int64_t>(graphs / 256, 1, 64); }

}  // namespace

void run(const ItemKeys& a, int threads) {
  std::atomic<bool> fault{false};
  using Scratch = std::vector<uint64_t>;
  parallel_with<Scratch>(a.graphs, graphs_per_piece(a.graphs), threads, [&](int64_t g, int64_t end, Scratch& scratch) {
    for (; g < end; ++g) {
      const int64_t first = a.node_ptr[g], last = a.node_ptr[g + 1], nodes = last - first;
      const int64_t half_edges = a.edge_ptr[last] - a.edge_ptr[first];
      if (!stays_inside(a.neighbours + a.edge_ptr[first], half_edges, nodes)) {
        fault = true;
        continue;
      }
      const int64_t words = (nodes + 63) / 64;
      const bool dense = nodes * words <= half_edges;
      if (a.rule == Rule::kTriangles) scratch.assign(dense ? nodes * words : nodes, 0);
      key_graph(a, first, last, scratch.data(), dense ? words : 0);
    }
  });
  *a.fault = fault;
}

void run(const CollectSupernodes& a, int threads) {
  using Table = std::vector<Tally>;
  parallel_with<Table>(a.graphs, graphs_per_piece(a.graphs), threads, [&](int64_t g, int64_t end, Table& table) {
    for (; g < end; ++g) collect_graph(a, g, table);
  });
}

}  // namespace gchgnn::cpu
