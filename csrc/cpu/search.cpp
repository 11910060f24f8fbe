// Neighbours in time that does not grow with the collection: rare supernodes nominate, and the best are scored.
#include <algorithm>
#include <vector>

#include "../operators.h"
#include "parallel.h"

namespace gchgnn::cpu {
namespace {

class Searcher {
 public:
  void search(const BoundedSearch& a, int64_t graph) {
    votes_.resize(a.in.graphs);
    held_.resize(a.in.supernodes);
    mark(a.in, graph);
    nominate(a, graph);
    shortlist(a.rescored);
    score(a.in, graph);
    for (const auto& [postings, s] : rarest_) held_[s] = 0;
  }

 private:
  void mark(const Metapaths& a, int64_t graph) {
    rarest_.clear();
    for (int64_t row = graph; row < a.types * a.graphs; row += a.graphs) {
      for (int64_t link = a.ptr[row]; link < a.ptr[row + 1]; ++link) {
        const int32_t s = a.columns[link];
        held_[s] = 1;
        rarest_.emplace_back(a.posting_ptr[s + 1] - a.posting_ptr[s], s);
      }
    }
    std::sort(rarest_.begin(), rarest_.end());
  }

  // Each of the first `budget` postings, rarest supernode first, is a vote for its graph.
  void nominate(const BoundedSearch& a, int64_t graph) {
    candidates_.resize(std::min(a.budget, a.in.graphs) + 1);
    int32_t *votes = votes_.data(), *next = candidates_.data();
    int64_t left = a.budget;
    votes[graph] = 1;  // so that it is never listed as new
    for (const auto& [postings, s] : rarest_) {
      const int32_t* holders = a.in.postings + a.in.posting_ptr[s];
      const int64_t read = std::min(postings, left);
      for (int64_t p = 0; p < read; ++p) {
        *next = holders[p];
        next += votes[holders[p]]++ == 0;
      }
      left -= read;
    }
    votes[graph] = 0;
    candidates_.resize(next - candidates_.data());
  }

  // Keeps those with most votes, the lower index among equals, in ascending order; and clears the votes.
  void shortlist(size_t size) {
    constexpr int32_t kMost = 255;
    size_t tally[kMost + 1] = {}, enough = 0;
    for (const int32_t j : candidates_) ++tally[std::min(votes_[j], kMost)];
    int32_t least = kMost;
    while (least > 1 && (enough += tally[least]) < size) --least;
    ranked_.clear();
    for (const int32_t j : candidates_) {
      if (votes_[j] >= least) ranked_.emplace_back(-votes_[j], j);
      votes_[j] = 0;
    }
    size = std::min(size, ranked_.size());
    std::nth_element(ranked_.begin(), ranked_.begin() + size, ranked_.end());
    candidates_.resize(size);
    for (size_t c = 0; c < size; ++c) candidates_[c] = ranked_[c].second;
    std::sort(candidates_.begin(), candidates_.end());
  }

  void score(const Metapaths& a, int64_t graph) {
    const size_t count = candidates_.size();
    totals_.assign(count, 0);
    const auto offer = [&](int64_t at, size_t c, float value) {
      if (value > a.values[at + a.top - 1]) a.insert(at, candidates_[c], value);
    };
    for (int64_t type = 0; type <= a.types; ++type) {
      const int64_t at = a.list_start(type, graph), first = type * a.graphs;
      std::fill_n(a.best + at, a.top, -1);
      std::fill_n(a.values + at, a.top, 0.f);
      for (size_t c = 0; c < count; ++c) {
        if (type == a.types) {
          offer(at, c, totals_[c] / float(a.types));
          continue;
        }
        // A candidate's row lies anywhere in memory.
        if (c + 16 < count) __builtin_prefetch(a.ptr + first + candidates_[c + 16]);
        if (c + 8 < count) {
          const int64_t ahead = first + candidates_[c + 8];
          __builtin_prefetch(a.columns + a.ptr[ahead]);
          __builtin_prefetch(a.columns + a.ptr[ahead + 1]);
          __builtin_prefetch(a.sizes + ahead);
        }
        const int64_t row = first + candidates_[c];
        int32_t shared = 0;
        for (int64_t link = a.ptr[row]; link < a.ptr[row + 1]; ++link) shared += held_[a.columns[link]];
        const float value = Metapaths::jaccard(shared, a.sizes[first + graph], a.sizes[row]);
        totals_[c] += value;
        offer(at, c, value);
      }
    }
  }

  std::vector<int32_t> votes_;  // [graphs]; all zero between searches
  std::vector<uint8_t> held_;   // [supernodes]; likewise
  std::vector<std::pair<int64_t, int32_t>> rarest_;
  std::vector<std::pair<int32_t, int32_t>> ranked_;
  std::vector<int32_t> candidates_;
  std::vector<float> totals_;
};

}  // namespace

void run(const BoundedSearch& a, int threads) {
  parallel_with<Searcher>(a.in.graphs, 64, threads, [&](int64_t graph, int64_t end, Searcher& searcher) {
    for (; graph < end; ++graph) searcher.search(a, graph);
  });
}

}  // namespace gchgnn::cpu
