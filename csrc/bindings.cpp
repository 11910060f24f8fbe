// States the dtype and shape of every array. gchgnn.ops checks the values of indices.
#include "call.h"

namespace gchgnn {
namespace {

void item_keys(const Call& c) {
  const int rule = c.scalar<int>("rule");
  Call::require(rule >= 0 && rule <= int(Rule::kTriangles), "rule", "is unknown");
  const int64_t graphs = c.rows("node_ptr"), nodes = c.rows("edge_ptr"), half_edges = c.extent("neighbours");
  c.run(ItemKeys{
      Rule(rule),
      graphs,
      nodes,
      half_edges,
      c.array<int64_t>("node_ptr", {graphs + 1}),
      c.array<int64_t>("edge_ptr", {nodes + 1}),
      c.array<int32_t>("neighbours", {half_edges}),
      c.array<int64_t>("colours", {nodes}),
      c.optional<int32_t>("edge_codes", {half_edges}),
      c.array<int64_t>("edge_keys", {c.extent("edge_keys")}),
      c.array<int64_t>("keys", {Rule(rule) <= Rule::kRefine ? nodes : half_edges}),
      c.array<int32_t>("fault", {1}),
      c.workspace(nodes),
  });
}

void collect_supernodes(const Call& c) {
  const int64_t graphs = c.rows("item_ptr"), items = c.extent("keys");
  c.run(CollectSupernodes{
      graphs,
      items,
      c.scalar<bool>("counted"),
      c.array<int64_t>("item_ptr", {graphs + 1}),
      c.array<int64_t>("keys", {items}),
      c.array<int64_t>("supernodes", {items}),
      c.array<int64_t>("sizes", {graphs}),
      c.workspace(4 * items),
  });
}

Metapaths products(const Call& c) {
  const int64_t types = c.extent("sizes"), graphs = c.extent("sizes", 1), queries = c.extent("query_sizes", 1);
  const int64_t supernodes = c.rows("posting_ptr"), top = c.scalar<int64_t>("top");
  Call::require(types > 0, "sizes", "has no types");
  return {
      types,
      queries,
      graphs,
      supernodes,
      top,
      c.scalar<bool>("normalise"),
      c.scalar<bool>("skip_self"),
      c.array<int64_t>("ptr", {types * queries + 1}),
      c.array<int32_t>("columns", {c.extent("columns")}),
      c.array<float>("query_sizes", {types, queries}),
      c.array<int64_t>("posting_ptr", {supernodes + 1}),
      c.array<int32_t>("postings", {c.extent("postings")}),
      c.array<float>("sizes", {types, graphs}),
      top ? c.array<int32_t>("best", {types + 1, queries, top}) : nullptr,
      top ? c.array<float>("values", {types + 1, queries, top}) : c.array<float>("values", {queries, graphs}),
  };
}

void bounded_search(const Call& c) {
  const BoundedSearch search{products(c), c.scalar<int64_t>("budget"), c.scalar<int64_t>("rescored")};
  Call::require(search.in.top > 0 && search.budget > 0 && search.rescored > 0, "each limit", "must be at least 1");
  Call::require(search.in.queries == search.in.graphs, "the queries", "must be the base");
  c.run_on_cpu(search);
}

void transpose(const Call& c) {
  const int64_t rows = c.rows("ptr"), columns = c.rows("column_ptr"), links = c.extent("columns");
  c.run_on_cpu(Transpose{
      rows,
      columns,
      links,
      c.array<int64_t>("ptr", {rows + 1}),
      c.array<int32_t>("columns", {links}),
      c.array<int64_t>("column_ptr", {columns + 1}),
      c.array<int64_t>("positions", {links}),
      c.array<int64_t>("rows", {links}),
  });
}

template <class T>
Segments<T> segments(const Call& c) {
  const int64_t count = c.rows("ptr"), links = c.extent("columns");
  const int64_t supernodes = c.extent("values"), width = c.extent("values", 1);
  return {
      count,
      supernodes,
      links,
      width,
      c.array<int64_t>("ptr", {count + 1}),
      c.array<int32_t>("columns", {links}),
      c.array<T>("values", {supernodes, width}),
      c.array<T>("core_scores", {count}),
      c.array<T>("supernode_scores", {supernodes}),
      c.optional<T>("keep", {links}),
  };
}

template <class T>
void attend_within(const Call& c) {
  const auto in = segments<T>(c);
  c.run(AttendWithin<T>{in, c.array<T>("alpha", {in.links}), c.array<T>("out", {in.segments, in.width})});
}

template <class T>
void attend_within_backward(const Call& c) {
  const auto in = segments<T>(c);
  c.run(AttendWithinBackward<T>{
      in,
      c.array<int64_t>("transposed_ptr", {in.supernodes + 1}),
      c.array<int64_t>("transposed_links", {in.links}),
      c.array<int64_t>("transposed_segments", {in.links}),
      c.array<T>("alpha", {in.links}),
      c.array<T>("grad_out", {in.segments, in.width}),
      c.array<T>("grad_links", {in.links}),
      c.array<T>("grad_values", {in.supernodes, in.width}),
      c.array<T>("grad_core_scores", {in.segments}),
      c.array<T>("grad_supernode_scores", {in.supernodes}),
  });
}

template <class T>
Stack<T> stack(const Call& c) {
  const int64_t types = c.extent("vectors"), graphs = c.extent("vectors", 1), width = c.extent("vectors", 2);
  const int64_t hidden_width = c.extent("query");
  return {
      types,
      graphs,
      width,
      hidden_width,
      c.array<T>("vectors", {types, graphs, width}),
      c.array<T>("hidden", {types, graphs, hidden_width}),
      c.array<T>("query", {hidden_width}),
  };
}

template <class T>
void attend_across(const Call& c) {
  const auto in = stack<T>(c);
  c.run(AttendAcross<T>{
      in,
      c.array<T>("partial", {in.types, kShares, in.hidden_width}),
      c.array<T>("mean_tanh", {in.types, in.hidden_width}),
      c.array<T>("beta", {in.types}),
      c.array<T>("out", {in.graphs, in.width}),
  });
}

template <class T>
void attend_across_backward(const Call& c) {
  const auto in = stack<T>(c);
  c.run(AttendAcrossBackward<T>{
      in,
      c.array<T>("mean_tanh", {in.types, in.hidden_width}),
      c.array<T>("beta", {in.types}),
      c.array<T>("grad_out", {in.graphs, in.width}),
      c.array<T>("partial", {in.types, kShares}),
      c.array<T>("grad_theta", {in.types}),
      c.array<T>("grad_vectors", {in.types, in.graphs, in.width}),
      c.array<T>("grad_hidden", {in.types, in.graphs, in.hidden_width}),
      c.array<T>("grad_query", {in.hidden_width}),
  });
}

template <class T>
Pairs<T> pairs(const Call& c) {
  const int64_t anchors = c.extent("anchors"), candidates = c.extent("candidates"), width = c.extent("anchors", 1);
  return {
      anchors,
      candidates,
      width,
      T(1 / c.scalar<double>("tau")),
      c.array<T>("anchors", {anchors, width}),
      c.array<T>("candidates", {candidates, width}),
      c.array<int64_t>("positive_ptr", {anchors + 1}),
      c.array<int32_t>("positives", {c.extent("positives")}),
      c.array<int64_t>("excluded_ptr", {anchors + 1}),
      c.array<int32_t>("excluded", {c.extent("excluded")}),
  };
}

template <class T>
void contrast(const Call& c) {
  const auto in = pairs<T>(c);
  c.run_on_cpu(Contrast<T>{in, c.array<T>("loss", {in.anchor_count})});
}

template <class T>
void contrast_backward(const Call& c) {
  const auto in = pairs<T>(c);
  c.run_on_cpu(ContrastBackward<T>{
      in,
      c.array<T>("grad_loss", {in.anchor_count}),
      c.array<T>("grad_anchors", {in.anchor_count, in.width}),
      c.array<T>("grad_candidates", {in.candidate_count, in.width}),
  });
}

void adam_rows(const Call& c) {
  const int64_t count = c.extent("rows"), all = c.extent("weights"), width = c.extent("weights", 1);
  c.run(AdamRows{
      count,
      width,
      c.scalar<float>("step_size"),
      c.scalar<float>("decay1"),
      c.scalar<float>("decay2"),
      c.scalar<float>("epsilon"),
      c.array<int64_t>("rows", {count}),
      c.array<float>("grad", {count, width}),
      c.array<float>("weights", {all, width}),
      c.array<float>("mean", {all, width}),
      c.array<float>("square", {all, width}),
  });
}

// Picks the precision by the tensor named `leader`.
auto either(const char* leader, void (*for_float)(const Call&), void (*for_double)(const Call&)) {
  return [=](const Call& c) { (c.is_double(leader) ? for_double : for_float)(c); };
}

}  // namespace

PYBIND11_MODULE(_C, m) {
  pybind11::class_<Call>(m, "Call", pybind11::module_local())
      .def(pybind11::init<pybind11::dict, int, std::optional<std::pair<int, uintptr_t>>>());
  m.attr("SHARES") = kShares;
#ifdef GCHGNN_CUDA_ARCHITECTURES
  m.attr("CUDA_ARCHITECTURES") = GCHGNN_CUDA_ARCHITECTURES;
#else
  m.attr("CUDA_ARCHITECTURES") = "";
#endif
  m.def("probe", [](const Call& c) { c.run_on_cuda(Probe{c.array<int32_t>("answer", {1})}); });
  m.def("simd_level", cpu::simd_level);
  m.def("threaded", cpu::threaded);
  m.def("item_keys", item_keys);
  m.def("collect_supernodes", collect_supernodes);
  m.def("metapaths", [](const Call& c) { c.run(products(c)); });
  m.def("bounded_search", bounded_search);
  m.def("transpose", transpose);
  m.def("attend_within", either("values", attend_within<float>, attend_within<double>));
  m.def("attend_within_backward", either("values", attend_within_backward<float>, attend_within_backward<double>));
  m.def("attend_across", either("vectors", attend_across<float>, attend_across<double>));
  m.def("attend_across_backward", either("vectors", attend_across_backward<float>, attend_across_backward<double>));
  m.def("contrast", either("anchors", contrast<float>, contrast<double>));
  m.def("contrast_backward", either("anchors", contrast_backward<float>, contrast_backward<double>));
  m.def("adam_rows", adam_rows);
}

}  // namespace gchgnn
