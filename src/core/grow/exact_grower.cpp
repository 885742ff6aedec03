#include "core/grow/exact_grower.h"

#include <algorithm>

#include "core/base/sort.h"
#include "core/data/threshold.h"
#include "core/grow/growing_tree.h"
#include "core/grow/leaves.h"
#include "core/grow/quantiser.h"
#include "core/grow/sampler.h"

namespace costboost {
namespace {

// Sharing a node among threads pays from about this many cells.
constexpr std::size_t kSharedCells = 8192;

struct ExactState {
  Range rows;
  std::vector<Range> entries;  // by feature
};

using ExactNode = GrowingNode<ExactState>;

// A node's distinct values in one column: the `count` ascending ranks, and in cumulative[i] the
// sums of the first i of them.
class Sweep {
 public:
  Sweep(const Gradient* gradients, Sums* cumulative, Row* ranks)
      : gradients_(gradients), cumulative_(cumulative), ranks_(ranks) {
    cumulative[0] = {};
  }

  void run(const SortedColumn& column, const RankedRow* first, const RankedRow* last,
           const ExactNode& node) {
    const auto from = [&](Row rank) {
      return std::partition_point(first, last, [=](const RankedRow& e) { return e.rank < rank; });
    };
    const RankedRow* missing = from(column.missing_rank());
    const bool has_background = static_cast<std::size_t>(last - first) < node.rows;
    if (!has_background || column.background_rank == column.missing_rank()) {
      add(first, missing);
      return;
    }
    // The zeros are not listed: they take their place in the order, and what the rest leave over.
    const RankedRow* positive = from(column.background_rank);
    add(first, positive);
    ranks_[count_++] = column.background_rank;
    cumulative_[count_] = cumulative_[count_ - 1];
    const std::size_t first_with_zeros = count_;
    add(positive, missing);
    Sums zeros = node.sums - cumulative_[count_];
    for (const RankedRow* entry = missing; entry != last; ++entry) zeros = zeros - gradient(*entry);
    for (std::size_t i = first_with_zeros; i <= count_; ++i) cumulative_[i] += zeros;
  }

  std::size_t count() const { return count_; }

 private:
  Sums gradient(const RankedRow& entry) const {
    return {gradients_[entry.row].g, gradients_[entry.row].h};
  }

  void add(const RankedRow* first, const RankedRow* last) {
    std::size_t count = count_;
    Sums running = cumulative_[count];
    Row previous = std::numeric_limits<Row>::max();
    for (const RankedRow* entry = first; entry != last; ++entry) {
      count += static_cast<std::size_t>(entry->rank != previous);
      previous = entry->rank;
      running += gradient(*entry);
      cumulative_[count] = running;
      ranks_[count - 1] = previous;
    }
    count_ = count;
  }

  const Gradient* gradients_;
  Sums* cumulative_;
  Row* ranks_;
  std::size_t count_ = 0;
};

}  // namespace

// The growing of one tree.
class ExactGrower::Growth {
 public:
  Growth(ExactGrower& grower, const TreeJob& job, Context& context)
      : grower_(grower),
        job_(job),
        sampler_(job, grower.table_.rows(), grower.columns_.size(), context),
        tree_(job.params, sampler_.root(), context) {}

  Tree run(Context& context) {
    start_root(context);
    tree_.grow(kSharedCells / grower_.columns_.size(), context,
               [this](ExactNode& node, Context& inner) { expand(node, inner); });
    prune();
    Tree tree = tree_.finish();
    Buffer<std::uint32_t> leaves(grower_.table_.rows());
    find_leaves(tree, grower_.table_, leaves.data(), context);
    deliver_leaves(tree, leaves.data(), grower_.table_.rows(), job_, context);
    return tree;
  }

 private:
  Scratch& scratch(const Context& context) {
    Scratch& space = grower_.scratch_[context.worker()];
    const std::size_t rows = grower_.table_.rows();
    space.spare_entries.reserve(rows);
    space.spare_rows.reserve(rows);
    space.cumulative.reserve(rows + 2);
    space.ranks.reserve(rows + 1);
    return space;
  }

  void start_root(Context& context) {
    const std::size_t rows = grower_.table_.rows();
    const Quantiser quantiser(job_.gradients, rows, false, context);
    quantiser.round(job_.gradients, rows, context.isa());
    ExactNode& root = tree_.root();
    Row* order = grower_.rows_.data();
    root.rows = sampler_.draw_rows(Range{0, rows}, order, scratch(context).spare_rows.data());
    root.state.rows = {0, root.rows};
    tree_.set_sums(root, quantiser.sum(job_.gradients, order, root.rows));
    std::uint8_t* drawn = grower_.flags_.data();
    for (std::size_t i = 0; i < rows; ++i) drawn[order[i]] = i < root.rows ? 1 : 0;
    if (!tree_.may_split(root)) return;
    search({&root, nullptr}, context, [&](std::size_t feature, Scratch&) {
      RankedRow* kept = grower_.entries_[feature].data();
      std::size_t count = 0;
      for (const RankedRow& entry : grower_.columns_[feature].entries) {
        kept[count] = entry;
        count += drawn[entry.row];
      }
      root.state.entries[feature] = {0, count};
    });
  }

  void expand(ExactNode& node, Context& context) {
    ExactNode& left = *node.children[0];
    ExactNode& right = *node.children[1];
    const std::vector<Range> entries = std::move(node.state.entries);
    if (!tree_.may_split(left) && !tree_.may_split(right)) return;

    const Split& split = node.split;
    const SortedColumn& column = grower_.columns_[split.feature];
    const auto rank_goes_left = [&](Row rank) -> std::uint8_t {
      return (rank == column.missing_rank() ? split.default_left : rank < split.position) ? 1 : 0;
    };
    std::uint8_t* goes_left = grower_.flags_.data();
    Row* rows = grower_.rows_.data() + node.state.rows.begin;
    for (std::size_t i = 0; i < node.rows; ++i)
      goes_left[rows[i]] = rank_goes_left(column.background_rank);
    for (std::size_t i = entries[split.feature].begin; i < entries[split.feature].end; ++i) {
      const RankedRow& entry = grower_.entries_[split.feature][i];
      goes_left[entry.row] = rank_goes_left(entry.rank);
    }
    left.rows = partition_in_order(rows, node.rows, scratch(context).spare_rows.data(),
                                   [=](Row row) { return goes_left[row]; });
    right.rows = node.rows - left.rows;
    left.state.rows = {node.state.rows.begin, node.state.rows.begin + left.rows};
    right.state.rows = {left.state.rows.end, node.state.rows.end};

    search(node.children, context, [&](std::size_t feature, Scratch& space) {
      const Range range = entries[feature];
      const std::size_t middle =
          range.begin +
          partition_in_order(grower_.entries_[feature].data() + range.begin, range.size(),
                             space.spare_entries.data(),
                             [=](const RankedRow& entry) { return goes_left[entry.row]; });
      left.state.entries[feature] = {range.begin, middle};
      right.state.entries[feature] = {middle, range.end};
    });
  }

  // Finds the nodes' splits. `place(feature, scratch)` first puts that column's entries into them.
  template <class Place>
  void search(const std::array<ExactNode*, 2>& nodes, Context& context, const Place& place) {
    const std::size_t count = nodes[1] == nullptr ? 1 : 2;
    const std::size_t columns = grower_.columns_.size();
    std::array<FeatureMask, 2> features;
    for (std::size_t i = 0; i < count; ++i) {
      nodes[i]->state.entries.resize(columns);
      if (tree_.may_split(*nodes[i]))
        features[i] = sampler_.node_features(nodes[i]->path, nodes[i]->seed);
    }
    std::vector<std::array<Split, 2>> best(context.workers());
    const std::size_t task_columns =
        divide_up(kSharedCells, nodes[0]->rows + nodes[count - 1]->rows + 1);
    context.for_ranges(columns, task_columns, [&](Range range, Context& inner) {
      Scratch& space = scratch(inner);
      for (std::size_t feature = range.begin; feature < range.end; ++feature) {
        if (sampler_.tree_features()[feature] == 0) continue;
        place(feature, space);
        for (std::size_t i = 0; i < count; ++i) {
          if (features[i].empty() || features[i][feature] == 0) continue;
          search_feature(feature, *nodes[i], space, inner.isa(), best[inner.worker()][i]);
        }
      }
    });
    for (std::size_t i = 0; i < count; ++i) {
      for (const std::array<Split, 2>& worker : best) keep_better(nodes[i]->split, worker[i]);
      if (!nodes[i]->split.found()) nodes[i]->state.entries = {};
    }
  }

  void search_feature(std::size_t feature, const ExactNode& node, Scratch& space, Isa isa,
                      Split& best) {
    const SortedColumn& column = grower_.columns_[feature];
    const RankedRow* entries = grower_.entries_[feature].data();
    const Range range = node.state.entries[feature];
    Sweep sweep(job_.gradients, space.cumulative.data(), space.ranks.data());
    sweep.run(column, entries + range.begin, entries + range.end, node);
    const std::size_t count = sweep.count();
    if (count == 0) return;

    // xgboost's order of candidates, which settles ties and the default direction.
    const Sums* cumulative = space.cumulative.data();
    SplitSearch search = tree_.search(node, isa, best);
    bool changed = column.has_missing && column.values.size() > 1 &&
                   search.ascending(feature, cumulative + 1, count);
    if (search.descending(feature, cumulative, count, node.sums - cumulative[count])) {
      --best.position;
      changed = true;
    }
    if (!changed) return;

    const std::size_t below = best.position;
    const auto value = [&](std::size_t i) { return column.values[space.ranks[i]]; };
    best.position = below == count ? column.missing_rank() : space.ranks[below];
    best.threshold = below == 0       ? threshold_below(value(0))
                     : below == count ? threshold_above(value(count - 1))
                                      : threshold_between(value(below - 1), value(below));
    // xgboost reads an absent sparse entry as missing; this makes it score the model as we do.
    if (grower_.table_.sparse() && !column.has_missing) best.default_left = 0 < best.threshold;
  }

  // From the bottom up, so that a weak split above a strong one stays.
  void prune() {
    const std::vector<ExactNode*> nodes = tree_.nodes();
    const auto leaf = [](const ExactNode* node) { return node->children[0] == nullptr; };
    std::for_each(nodes.rbegin(), nodes.rend(), [&](ExactNode* node) {
      if (!leaf(node) && leaf(node->children[0]) && leaf(node->children[1]) &&
          node->split.gain < job_.params.gamma) {
        node->children = {};
      }
    });
  }

  ExactGrower& grower_;
  const TreeJob& job_;
  Sampler sampler_;
  GrowingTree<ExactState> tree_;
};

ExactGrower::ExactGrower(const Table& table, const std::vector<SortedColumn>& columns,
                         const Context& context)
    : table_(table),
      columns_(columns),
      rows_(table.rows()),
      flags_(table.rows()),
      scratch_(context.workers()) {
  for (const SortedColumn& column : columns) entries_.emplace_back(column.entries.size());
}

Tree ExactGrower::grow(const TreeJob& job, Context& context) {
  if (job.params.missing_follows_bulk)
    throw Error("`default_direction = \"bulk\"` needs `tree_method = \"hist\"`.");
  return Growth(*this, job, context).run(context);
}

}  // namespace costboost
