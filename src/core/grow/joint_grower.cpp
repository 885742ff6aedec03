#include "core/grow/joint_grower.h"

#include <utility>

#include "core/grow/bin_split.h"
#include "core/grow/growing_tree.h"
#include "core/grow/joint_split.h"
#include "core/grow/leaves.h"
#include "core/grow/routing.h"

namespace costboost {
namespace {

struct JointState {
  NodeRows rows;
  std::vector<std::uint8_t> left_by_code;
  std::vector<OutputNode> outputs;
  std::vector<Sums> left;  // by output
};

// Its own sums are the mean of the outputs', which tells whether it is heavy enough to split.
using JointNode = GrowingNode<JointState>;

}  // namespace

class JointGrower::Growth {
 public:
  Growth(JointGrower& grower, const std::vector<TreeJob>& jobs, Context& context)
      : grower_(grower),
        matrix_(grower.matrix_),
        jobs_(jobs),
        params_(jobs[0].params),
        sampler_(jobs[0], matrix_.rows(), matrix_.features().size(), context),
        bundles_in_use_(bundles_of(matrix_, sampler_.tree_features())),
        tree_(params_, sampler_.root(), context) {
    for (const TreeJob& job : jobs)
      quantisers_.emplace_back(job.gradients, matrix_.rows(), true, context);
  }

  std::vector<Tree> run(Context& context) {
    start_root(context);
    tree_.grow(shared_rows(matrix_), context,
               [this](JointNode& node, Context& inner) { expand(node, inner); });
    const std::vector<JointNode*> nodes = tree_.nodes();
    std::uint32_t* leaves = grower_.leaves_.data();
    write_leaves(matrix_, grower_.partition_, nodes, leaves, context);
    std::vector<Tree> trees(jobs_.size(), tree_.finish());
    for (std::size_t k = 0; k < trees.size(); ++k) {
      for (std::size_t i = 0; i < nodes.size(); ++i) fill_node(*nodes[i], k, trees[k][i]);
      deliver_leaves(trees[k], leaves, matrix_.rows(), jobs_[k], context);
    }
    for (JointNode* node : nodes) release(*node);
    return trees;
  }

 private:
  void set_mean(JointNode& node) const {
    Sums total{};
    for (const OutputNode& output : node.state.outputs) total += output.sums;
    const auto count = static_cast<double>(jobs_.size());
    tree_.set_sums(node, {total.g / count, total.h / count});
  }

  void release(JointNode& node) {
    for (OutputNode& output : node.state.outputs) grower_.histograms_.release(output.histogram);
  }

  void start_root(Context& context) {
    RowPartition& partition = grower_.partition_;
    JointNode& root = tree_.root();
    root.state.rows.resize(partition.shards());
    context.for_each(partition.shards(), [&](std::size_t shard, Context& inner) {
      root.state.rows[shard] = partition.start(shard, sampler_, inner);
    });
    root.rows = drawn_rows(root.state.rows);
    root.state.outputs.resize(jobs_.size());
    context.for_each(jobs_.size(), [&](std::size_t k, Context& inner) {
      quantisers_[k].round(jobs_[k].gradients, matrix_.rows(), inner.isa());
      for (const ShardRanges& shard : root.state.rows)
        root.state.outputs[k].sums +=
            quantisers_[k].sum(jobs_[k].gradients, partition.at(shard[0].begin), shard[0].size());
    });
    set_mean(root);
    if (!tree_.may_split(root) || matrix_.bundles().empty()) return;
    build(root, nullptr, context);
    search(root, context);
  }

  void expand(JointNode& node, Context& context) {
    auto [smaller, larger] = node.children;
    for (std::size_t k = 0; k < jobs_.size(); ++k) {
      smaller->state.outputs.push_back({node.state.left[k], {}});
      larger->state.outputs.push_back({node.state.outputs[k].sums - node.state.left[k], {}});
    }
    for (JointNode* child : node.children) set_mean(*child);
    if (!tree_.may_split(*smaller) && !tree_.may_split(*larger)) return release(node);
    partition_rows(matrix_, grower_.partition_, node, context);
    if (smaller->rows > larger->rows) std::swap(smaller, larger);
    for (std::size_t k = 0; k < jobs_.size(); ++k)
      larger->state.outputs[k].histogram = std::move(node.state.outputs[k].histogram);
    build(*smaller, larger, context);
    for (JointNode* child : node.children) search(*child, context);
  }

  // Builds a node's histograms, and takes them from its sibling's, if it has one.
  void build(JointNode& node, JointNode* sibling, Context& context) {
    for (std::size_t k = 0; k < jobs_.size(); ++k) {
      OutputNode& output = node.state.outputs[k];
      output.histogram = grower_.histograms_.acquire();
      grower_.histograms_.build(
          {matrix_, grower_.partition_, quantisers_[k], jobs_[k].gradients, bundles_in_use_},
          node.state.rows, output.sums, output.histogram.data(),
          sibling == nullptr ? nullptr : sibling->state.outputs[k].histogram.data(), context,
          [](const Bundle&, Context&) {});
    }
  }

  void search(JointNode& node, Context& context) {
    if (!tree_.may_split(node)) return release(node);
    JointState& state = node.state;
    const FeatureMask features = sampler_.node_features(node.path, node.seed);
    const auto search_bundle = [&](Range range) {
      Split best;
      for (const BundleMember& member : matrix_.bundles()[range.begin].members) {
        if (features[member.feature] != 0)
          search_jointly(matrix_, member.feature, state.outputs, params_.penalty, context.isa(),
                         best);
      }
      return best;
    };
    for (const Split& best : context.map_ranges(matrix_.bundles().size(), 1, search_bundle))
      keep_better(node.split, best);
    if (node.split.gain < params_.gamma) node.split = Split();
    if (!node.split.found()) return release(node);
    state.left_by_code =
        settle_split(matrix_, state.outputs[0].histogram.data(), state.outputs[0].sums,
                     params_.missing_follows_bulk, node.split);
    for (const OutputNode& output : state.outputs)
      state.left.push_back(sums_on_left(matrix_, node.split, output));
  }

  // Each output's tree gets its own share of the gain.
  void fill_node(const JointNode& grown, std::size_t output, Node& node) const {
    const Penalty& penalty = params_.penalty;
    const Sums& sums = grown.state.outputs[output].sums;
    node.value = node_weight(sums, penalty, Bounds()) * params_.eta;
    node.cover = static_cast<float>(sums.h);
    if (node.leaf()) return;
    const Sums& left = grown.state.left[output];
    node.gain =
        leaf_score(left, penalty) + leaf_score(sums - left, penalty) - leaf_score(sums, penalty);
  }

  JointGrower& grower_;
  const BinnedMatrix& matrix_;
  const std::vector<TreeJob>& jobs_;
  const TreeParams& params_;
  Sampler sampler_;
  FeatureMask bundles_in_use_;
  std::vector<Quantiser> quantisers_;
  GrowingTree<JointState> tree_;
};

JointGrower::JointGrower(const BinnedMatrix& matrix, const Context& context)
    : matrix_(matrix),
      partition_(matrix.rows(), context),
      histograms_(matrix, context),
      leaves_(matrix.rows()) {}

std::vector<Tree> JointGrower::grow_together(const std::vector<TreeJob>& jobs, Context& context) {
  return Growth(*this, jobs, context).run(context);
}

}  // namespace costboost
