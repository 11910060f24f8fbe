// The arguments of each operator. All arrays are contiguous, and ragged ones come with CSR pointers.
// Rows of links are ordered by type, then by graph.
#pragma once

#include <cmath>
#include <cstdint>

#include "keys.h"

namespace gchgnn {

// The first place in the ascending values[low, high) that holds `target` or more; `high` if none does.
template <class T>
GCHGNN_SHARED int64_t first_at_least(const T* values, int64_t low, int64_t high, int64_t target) {
  while (low < high) {
    const int64_t middle = (low + high) / 2;
    if (values[middle] < target) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

// Equal to gchgnn.ops.supernodes.Rule. Those up to kRefine key nodes, the others edges.
enum class Rule : int { kDegree, kDegreeProfile, kDistances, kHIndex, kRefine, kPair, kMeanDegree, kTriangles };

constexpr int kReach = 128;  // nodes that the search of kDistances may visit

struct ItemKeys {
  Rule rule;
  int64_t graphs, nodes, half_edges;
  const int64_t* node_ptr;    // [graphs + 1]
  const int64_t* edge_ptr;    // [nodes + 1]
  const int32_t* neighbours;  // [half_edges], numbered within the graph, ascending in a row
  const int64_t* colours;     // [nodes]
  const int32_t* edge_codes;  // [half_edges], or null to ignore edge labels
  const int64_t* edge_keys;   // [edge labels]
  int64_t* keys;              // [nodes] or [half_edges]
  int32_t* fault;             // [1], set if a neighbour lies outside its graph
  int64_t* workspace;         // [nodes], on CUDA only

  GCHGNN_SHARED int64_t degree(int64_t node) const { return edge_ptr[node + 1] - edge_ptr[node]; }
  GCHGNN_SHARED int64_t edge_key(int64_t edge) const { return edge_codes ? edge_keys[edge_codes[edge]] : 0; }

  // The first half-edge of `node` that leads to `target` or beyond.
  GCHGNN_SHARED int64_t seek(int64_t node, int64_t target) const {
    return first_at_least(neighbours, edge_ptr[node], edge_ptr[node + 1], target);
  }

  // A breadth-first search from u: each layer's inner half-edges, and the size of the next. A layer that would
  // exceed kReach is left out whole, so the key does not depend on the order of the neighbours.
  GCHGNN_SHARED int64_t distance_key(int64_t first, int64_t u) const {
    int32_t seen[kReach];
    seen[0] = u - first;
    int64_t key = 0;
    for (int begin = 0, end = 1, count = 1; begin < end; begin = end, end = count) {
      int64_t inner = 0;
      for (int i = begin; i < end; ++i) {
        for (int64_t e = edge_ptr[first + seen[i]]; e < edge_ptr[first + seen[i] + 1]; ++e) {
          int place = count - 1;
          while (place >= 0 && seen[place] != neighbours[e]) --place;
          inner += place >= begin && place < end;
          if (place >= 0) continue;
          if (count == kReach) return key | 1;
          seen[count++] = neighbours[e];
        }
      }
      key = combine(key, combine(inner, count - end));
    }
    return key | 1;
  }

  // The largest h for which `reaching(h)`, the neighbours of u whose colour is at least h, number h or more.
  template <class Count>
  GCHGNN_SHARED int64_t h_index(int64_t u, Count reaching) const {
    int64_t low = 0, high = degree(u);
    while (low < high) {
      const int64_t middle = (low + high + 1) / 2;
      if (reaching(middle) >= middle) {
        low = middle;
      } else {
        high = middle - 1;
      }
    }
    return low;
  }

  // How many of every `step`-th neighbour of u, from the `start`-th, have a colour of at least `least`.
  GCHGNN_SHARED int64_t count_reaching(int64_t first, int64_t u, int64_t least, int start = 0, int step = 1) const {
    int64_t count = 0;
    for (int64_t e = edge_ptr[u] + start; e < edge_ptr[u + 1]; e += step)
      count += colours[first + neighbours[e]] >= least;
    return count;
  }

  // The key under kPair or kMeanDegree of the half-edge from u to v, in the graph that starts at `first`.
  GCHGNN_SHARED int64_t pair_key(int64_t first, int64_t u, int64_t v, int64_t edge) const {
    const int64_t back = edge_codes ? seek(v, u - first) : edge;
    const int64_t there = combine(colours[u], edge_key(edge));
    const int64_t here = combine(colours[v], edge_key(back < half_edges ? back : edge));
    const int64_t key = there < here ? item_key(there, here) : item_key(here, there);
    return rule == Rule::kPair ? key : item_key(key, degree(u) + degree(v));
  }
};

struct CollectSupernodes {
  int64_t graphs, items;
  bool counted;             // whether thresholds above one copy are supernodes too
  const int64_t* item_ptr;  // [graphs + 1]
  const int64_t* keys;      // [items]
  int64_t* supernodes;      // [items]: each graph's, ascending, at the start of its items' range
  int64_t* sizes;           // [graphs]
  int64_t* workspace;       // [4 * items], on CUDA only

  GCHGNN_SHARED bool is_supernode(int64_t copies) const { return copies == 1 || (counted && is_threshold(copies)); }
};

struct Metapaths {
  int64_t types, queries, graphs, supernodes, top;
  bool normalise, skip_self;
  const int64_t* ptr;          // [types * queries + 1]
  const int32_t* columns;      // the queries' supernodes
  const float* query_sizes;    // [types, queries]
  const int64_t* posting_ptr;  // [supernodes + 1]
  const int32_t* postings;     // the graphs that hold each supernode
  const float* sizes;          // [types, graphs]
  int32_t* best;               // [types + 1, queries, top]; null when top is 0
  float* values;               // like `best`, or [queries, graphs] when top is 0

  GCHGNN_SHARED int64_t list_start(int64_t list, int64_t query) const { return (list * queries + query) * top; }

  // Puts a graph that beats the last of the list at `at` in its place, behind its equals.
  GCHGNN_SHARED void insert(int64_t at, int64_t graph, float value) const {
    int64_t place = at + top - 1;
    for (; place > at && values[place - 1] < value; --place) {
      values[place] = values[place - 1];
      best[place] = best[place - 1];
    }
    values[place] = value;
    best[place] = graph;
  }

  GCHGNN_SHARED static float jaccard(float shared, float size_i, float size_j) {
    const float either = size_i + size_j - shared;
    return shared / (either > 1 ? either : 1);
  }
};

// Best neighbours among a few candidates. The queries are the base graphs, and none is its own neighbour.
struct BoundedSearch {
  Metapaths in;
  int64_t budget, rescored;  // postings read, and candidates scored exactly, for each graph
};

struct Transpose {
  int64_t row_count, column_count, links;
  const int64_t* ptr;      // [row_count + 1]
  const int32_t* columns;  // [links]
  int64_t* column_ptr;     // [column_count + 1]
  int64_t* positions;      // [links]: where each column stands in `columns`, ascending
  int64_t* rows;           // [links]: the rows of those positions
};

template <class T>
struct Segments {
  int64_t segments, supernodes, links, width;
  const int64_t* ptr;         // [segments + 1]
  const int32_t* columns;     // [links]
  const T* values;            // [supernodes, width]
  const T* core_scores;       // [segments]
  const T* supernode_scores;  // [supernodes]
  const T* keep;              // [links]: dropout's factor, or null

  GCHGNN_SHARED T kept(int64_t link) const { return keep ? keep[link] : T(1); }
  GCHGNN_SHARED T raw_score(int64_t segment, int64_t link) const {
    return core_scores[segment] + supernode_scores[columns[link]];
  }
};

template <class T>
struct AttendWithin {
  Segments<T> in;
  T* alpha;  // [links]
  T* out;    // [segments, width]
};

template <class T>
struct AttendWithinBackward {
  Segments<T> in;
  const int64_t* transposed_ptr;       // [supernodes + 1]
  const int64_t* transposed_links;     // [links]
  const int64_t* transposed_segments;  // [links]
  const T* alpha;                      // [links]
  const T* grad_out;                   // [segments, width]
  T* grad_links;                       // [links], workspace
  T* grad_values;
  T* grad_core_scores;
  T* grad_supernode_scores;
};

// Sums over graphs are taken in this many fixed shares, so that they do not depend on the threads.
constexpr int64_t kShares = 32;

template <class T>
struct Stack {
  int64_t types, graphs, width, hidden_width;
  const T* vectors;  // [types, graphs, width]
  const T* hidden;   // [types, graphs, hidden_width]: W g + b
  const T* query;    // [hidden_width]: a

  // The first of the types * graphs rows that belongs to a part, of which there are types * kShares.
  GCHGNN_SHARED int64_t part_start(int64_t part) const { return graphs * part / kShares; }
};

template <class T>
struct AttendAcross {
  Stack<T> in;
  T* partial;    // [types, kShares, hidden_width], workspace
  T* mean_tanh;  // [types, hidden_width]
  T* beta;       // [types]
  T* out;        // [graphs, width]
};

template <class T>
struct AttendAcrossBackward {
  Stack<T> in;
  const T* mean_tanh;
  const T* beta;
  const T* grad_out;
  T* partial;     // [types, kShares], workspace
  T* grad_theta;  // [types], workspace
  T* grad_vectors;
  T* grad_hidden;
  T* grad_query;
};

template <class T>
struct Pairs {
  int64_t anchor_count, candidate_count, width;
  T scale;              // 1 / tau
  const T* anchors;     // [anchor_count, width]
  const T* candidates;  // [candidate_count, width]
  const int64_t* positive_ptr;
  const int32_t* positives;
  const int64_t* excluded_ptr;
  const int32_t* excluded;
};

template <class T>
struct Contrast {
  Pairs<T> in;
  T* loss;  // [anchor_count]
};

template <class T>
struct ContrastBackward {
  Pairs<T> in;
  const T* grad_loss;
  T* grad_anchors;
  T* grad_candidates;
};

struct AdamRows {
  int64_t count, width;
  float step_size, decay1, decay2, epsilon;
  const int64_t* rows;  // [count], distinct
  const float* grad;    // [count, width]
  float* weights;       // [all rows, width], as are the two moments
  float* mean;
  float* square;

  GCHGNN_SHARED void update(int64_t at, float gradient) const {
    const float first = decay1 * mean[at] + (1 - decay1) * gradient;
    const float second = decay2 * square[at] + (1 - decay2) * gradient * gradient;
    mean[at] = first;
    square[at] = second;
    weights[at] -= step_size * first / (sqrtf(second) + epsilon);
  }
};

namespace cpu {

const char* simd_level();
bool threaded();
void run(const ItemKeys&, int threads);
void run(const CollectSupernodes&, int threads);
void run(const Metapaths&, int threads);
void run(const BoundedSearch&, int threads);
void run(const Transpose&, int threads);
void run(const AdamRows&, int threads);
template <class T>
void run(const AttendWithin<T>&, int threads);
template <class T>
void run(const AttendWithinBackward<T>&, int threads);
template <class T>
void run(const AttendAcross<T>&, int threads);
template <class T>
void run(const AttendAcrossBackward<T>&, int threads);
template <class T>
void run(const Contrast<T>&, int threads);
template <class T>
void run(const ContrastBackward<T>&, int threads);

}  // namespace cpu

// Shows that this build's kernels run on a device.
struct Probe {
  int32_t* answer;  // [1], set to 1
};

// On a GPU the contrastive loss is torch's matrix product, a transposition is torch's sort, and searches are exact.
namespace cuda {

struct Stream {
  int device;
  uintptr_t handle;
};

void run(const Probe&, Stream);
void run(const ItemKeys&, Stream);
void run(const CollectSupernodes&, Stream);
void run(const Metapaths&, Stream);
void run(const AdamRows&, Stream);
template <class T>
void run(const AttendWithin<T>&, Stream);
template <class T>
void run(const AttendWithinBackward<T>&, Stream);
template <class T>
void run(const AttendAcross<T>&, Stream);
template <class T>
void run(const AttendAcrossBackward<T>&, Stream);

}  // namespace cuda
}  // namespace gchgnn
