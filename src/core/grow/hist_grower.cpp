#include "core/grow/hist_grower.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/base/math.h"
#include "core/grow/bin_split.h"
#include "core/grow/growing_tree.h"
#include "core/grow/routing.h"

namespace costboost {
namespace {

// Past the streams of a node's column sample and of its children.
constexpr std::uint64_t kThresholdStream = std::uint64_t{1} << 33;

struct HistState {
  NodeRows rows;  // empty if the parent was not partitioned
  NodeHistogram histogram;
  std::vector<std::uint8_t> left_by_code;
};

using HistNode = GrowingNode<HistState>;

// The gain of a split at random averages the sum of squared gradients over that of the hessians.
float noise_gain(const BinnedMatrix& matrix, const TreeJob& job) {
  const auto is_sorted = [&](const BinnedFeature& feature) {
    return feature.bins.categorical && feature.bins.value_bins >= job.params.max_cat_to_onehot;
  };
  const std::vector<float>& penalties = job.params.cat_penalty;
  if (penalties.size() > 1 && penalties.size() != matrix.features().size())
    throw Error("`cat_penalty` must be one number, or have one for each column.");
  if (std::all_of(penalties.begin(), penalties.end(), [](float penalty) { return penalty == 0; }) ||
      std::none_of(matrix.features().begin(), matrix.features().end(), is_sorted))
    return 0;
  const Gradient* rows = job.gradients;
  const double squares =
      lane_sum(matrix.rows(), [&](std::size_t row) { return double{rows[row].g} * rows[row].g; });
  const double hessians = lane_sum(matrix.rows(), [&](std::size_t row) { return rows[row].h; });
  return hessians > 0 ? static_cast<float>(squares / hessians) : 0;
}

void search_feature(const BinnedMatrix& matrix, std::size_t index, const HistNode& node,
                    const TreeParams& params, float noise_gain, SplitSearch& search) {
  const Bins& bins = matrix.features()[index].bins;
  const Sums* cumulative = node.state.histogram.data() + matrix.features()[index].offset;
  if (bins.categorical) {
    search.categorical(
        index, cumulative, bins.value_bins,
        noise_gain > 0 ? noise_gain * params.cat_penalty[index % params.cat_penalty.size()] : 0);
    return;
  }
  const Sums missing = node.sums - cumulative[bins.value_bins - 1];
  if (params.extra_trees) {
    search.at_random(index, cumulative, bins.value_bins, missing,
                     node.seed.child(kThresholdStream));
    return;
  }
  search.ascending(index, cumulative, bins.value_bins);
  if (missing.g != 0 || missing.h != 0) {
    search.descending(index, cumulative, bins.value_bins - 1, missing);
    search.missing_alone(index, missing);
  }
}

}  // namespace

// The growing of one tree.
class HistGrower::Growth {
 public:
  Growth(HistGrower& grower, const TreeJob& job, Context& context)
      : grower_(grower),
        job_(job),
        sampler_(job, grower.matrix_.rows(), grower.matrix_.features().size(), context),
        bundles_in_use_(bundles_of(grower.matrix_, sampler_.tree_features())),
        noise_gain_(noise_gain(grower.matrix_, job)),
        quantiser_(job.gradients, grower.matrix_.rows(), true, context),
        input_{grower.matrix_, grower.partition_, quantiser_, job.gradients, bundles_in_use_},
        tree_(job.params, sampler_.root(), context) {}

  Tree run(Context& context) {
    start_root(context);
    tree_.grow(shared_rows(input_.matrix), context,
               [this](HistNode& node, Context& inner) { expand(node, inner); });
    const std::vector<HistNode*> nodes = tree_.nodes();
    if (job_.leaves != nullptr) {
      write_leaves(input_.matrix, grower_.partition_, nodes, job_.leaves, context);
    } else {
      for_leaf_rows(
          input_.matrix, grower_.partition_, nodes, context,
          [&](std::size_t leaf) { return tree_.value(*nodes[leaf]); },
          [margins = job_.margins](Row row, float value) { margins[row] += value; });
    }
    for (HistNode* node : nodes) grower_.histograms_.release(node->state.histogram);
    return tree_.finish();
  }

 private:
  void start_root(Context& context) {
    RowPartition& partition = grower_.partition_;
    HistNode& root = tree_.root();
    root.state.rows.resize(partition.shards());
    std::vector<Sums> sums(partition.shards());
    context.for_each(partition.shards(), [&](std::size_t shard, Context& inner) {
      const Range rows = partition.shard(shard);
      quantiser_.round(job_.gradients + rows.begin, rows.size(), inner.isa());
      root.state.rows[shard] = partition.start(shard, sampler_, inner);
      const Range drawn = root.state.rows[shard][0];
      sums[shard] = quantiser_.sum(job_.gradients, partition.at(drawn.begin), drawn.size());
    });
    tree_.set_sums(root, std::accumulate(sums.begin(), sums.end(), Sums{}));
    root.rows = drawn_rows(root.state.rows);
    if (tree_.may_split(root) && !input_.matrix.bundles().empty())
      search({&root, nullptr}, context);
  }

  void expand(HistNode& node, Context& context) {
    auto [smaller, larger] = node.children;
    // Two leaves need no partition: for_leaf_rows() routes their rows as it goes.
    if (!tree_.may_split(*smaller) && !tree_.may_split(*larger)) {
      grower_.histograms_.release(node.state.histogram);
      return;
    }
    partition_rows(input_.matrix, grower_.partition_, node, context);
    if (smaller->rows > larger->rows) std::swap(smaller, larger);
    larger->state.histogram = std::move(node.state.histogram);
    search({smaller, larger}, context);
  }

  // Builds the first node's histogram, takes it from the second's, and finds the splits of both.
  void search(const std::array<HistNode*, 2>& nodes, Context& context) {
    HistogramBuilder& histograms = grower_.histograms_;
    const std::size_t count = nodes[1] == nullptr ? 1 : 2;
    std::array<FeatureMask, 2> features;
    for (std::size_t i = 0; i < count; ++i) {
      if (tree_.may_split(*nodes[i]))
        features[i] = sampler_.node_features(nodes[i]->path, nodes[i]->seed);
    }
    struct alignas(kCacheLine) Best : std::array<Split, 2> {};
    std::vector<Best> best(context.threads());
    const auto search_bundle = [&](const Bundle& bundle, Context& inner) {
      for (std::size_t i = 0; i < count; ++i) {
        if (features[i].empty()) continue;
        SplitSearch search =
            tree_.search(*nodes[i], context.isa(), best[inner.worker() % best.size()][i]);
        const Sums* sums = nodes[i]->state.histogram.data() + bundle.bins.begin;
        if (bundle.plain && bundle.members.size() > 1 &&
            !search.may_improve(sums, bundle.bins.size(), {}))
          continue;
        for (const BundleMember& member : bundle.members) {
          if (features[i][member.feature] != 0)
            search_feature(input_.matrix, member.feature, *nodes[i], job_.params, noise_gain_,
                           search);
        }
      }
    };
    nodes[0]->state.histogram = histograms.acquire();
    histograms.build(input_, nodes[0]->state.rows, nodes[0]->sums, nodes[0]->state.histogram.data(),
                     count == 2 ? nodes[1]->state.histogram.data() : nullptr, context,
                     std::cref(search_bundle));
    for (std::size_t i = 0; i < count; ++i) {
      Split& split = nodes[i]->split;
      for (const Best& worker : best) keep_better(split, worker[i]);
      if (split.gain < job_.params.gamma) split = Split();
      if (split.found()) {
        HistState& state = nodes[i]->state;
        state.left_by_code = settle_split(input_.matrix, state.histogram.data(), nodes[i]->sums,
                                          job_.params.missing_follows_bulk, split);
      } else {
        histograms.release(nodes[i]->state.histogram);
      }
    }
  }

  HistGrower& grower_;
  const TreeJob& job_;
  Sampler sampler_;
  FeatureMask bundles_in_use_;
  const float noise_gain_;
  Quantiser quantiser_;
  HistogramInput input_;
  GrowingTree<HistState> tree_;
};

HistGrower::HistGrower(const BinnedMatrix& matrix, const Context& context)
    : matrix_(matrix), partition_(matrix.rows(), context), histograms_(matrix, context) {}

Tree HistGrower::grow(const TreeJob& job, Context& context) {
  return Growth(*this, job, context).run(context);
}

}  // namespace costboost
