#include "core/explain/shap.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "core/base/math.h"

namespace costboost {
namespace {

constexpr std::size_t kRows = Predictor::kBlockRows;

double cover_share(const Tree& tree, std::size_t parent, std::size_t side) {
  const auto left = static_cast<std::size_t>(tree[parent].left);
  const std::array<double, 2> covers{std::max(0.0F, tree[left].cover),
                                     std::max(0.0F, tree[left + 1].cover)};
  return covers[0] + covers[1] > 0 ? covers[side] / (covers[0] + covers[1]) : 0.5;
}

// The Gauss-Legendre rule on [0, 1]: Newton's method on the Legendre polynomial's roots.
void gauss_legendre(std::size_t count, std::vector<double>& points, std::vector<double>& weights) {
  const auto n = static_cast<double>(count);
  points.clear();
  weights.clear();
  for (std::size_t i = 0; i < count; ++i) {
    double x = std::cos(std::acos(-1.0) * (static_cast<double>(i) + 0.75) / (n + 0.5));
    double derivative = 1;
    for (int iteration = 0; iteration < 8; ++iteration) {
      double before = 1;
      double value = x;
      for (std::size_t degree = 2; degree <= count; ++degree) {
        const auto k = static_cast<double>(degree);
        before = std::exchange(value, ((2 * k - 1) * x * value - (k - 1) * before) / k);
      }
      derivative = n * (x * value - before) / (x * x - 1);
      x -= value / derivative;
    }
    points.push_back((1 + x) / 2);
    weights.push_back(1 / ((1 - x * x) * derivative * derivative));
  }
}

// `value` is that of the leaf below the edge, or 0.
COSTBOOST_INLINE void step_down(const EdgeEffect* effects, std::size_t points, float side,
                                float value, const float* right, const float* followed,
                                const float* above, float* __restrict follows,
                                float* __restrict product, float* __restrict slope,
                                float* __restrict below) {
  for (std::size_t i = 0; i < kRows; ++i)
    follows[i] = followed[i] * (1 - magnitude(right[i] - side));
  for (std::size_t q = 0; q < points; ++q) {
    const EdgeEffect edge = effects[q];
    for (std::size_t i = 0, at = q * kRows; i < kRows; ++i, ++at) {
      const float unless_kept = followed[i] != 0 ? edge.left_ratio : edge.gone_ratio;
      product[at] = above[at] * (follows[i] != 0 ? edge.kept_ratio : unless_kept);
      slope[at] = follows[i] != 0 ? edge.kept_slope : edge.gone_slope;
      below[at] = product[at] * value;
    }
  }
}

template <class To>
COSTBOOST_INLINE void add_scaled(const float* from, float factor, std::size_t count,
                                 To* __restrict to) {
  for (std::size_t i = 0; i < count; ++i) to[i] += from[i] * factor;
}

// The quadrature of below * (slope - earlier), times `other` if that is given.
template <bool kPair>
COSTBOOST_INLINE void integrate(const double* weights, std::size_t points, const float* below,
                                const float* slope, const float* earlier, const float* other,
                                float* __restrict total) {
  for (std::size_t i = 0; i < kRows; ++i) total[i] = 0;
  for (std::size_t q = 0; q < points; ++q) {
    const auto weight = static_cast<float>(weights[q]);
    for (std::size_t i = 0, at = q * kRows; i < kRows; ++i, ++at) {
      total[i] += weight * below[at] * (slope[at] - earlier[at]) * (kPair ? other[at] : 1);
    }
  }
}

}  // namespace

std::vector<double> node_means(const Tree& tree) {
  std::vector<double> means(tree.size());
  for (std::size_t node = tree.size(); node-- > 0;) {
    const auto left = static_cast<std::size_t>(tree[node].left);
    means[node] = tree[node].leaf() ? tree[node].value
                                    : cover_share(tree, node, 0) * means[left] +
                                          cover_share(tree, node, 1) * means[left + 1];
  }
  return means;
}

void ShapWalker::prepare(const Tree& tree) {
  std::size_t depth = 0;
  // The last node is a deepest one, and a parent comes before its children.
  for (std::size_t node = tree.size() - 1, at = node; at-- > 0;) {
    if (!tree[at].leaf() && node - static_cast<std::size_t>(tree[at].left) < 2) {
      node = at;
      ++depth;
    }
  }
  const std::size_t points = std::max<std::size_t>(1, divide_up(std::min(depth, out_.width), 2));
  if (points == points_.size() && depth < levels_.size()) return;
  gauss_legendre(points, points_, weights_);
  effects_.resize(points);
  const std::vector<float> ones(points * kRows, 1);
  const std::vector<float> zeros(points * kRows, 0);
  levels_.assign(depth + 1, Level{0, 1, false, zeros, ones, ones, zeros, zeros});
}

void ShapWalker::add(const Tree& tree, std::size_t index, const double* block,
                     const Attributions& out) {
  tree_ = &tree;
  index_ = index;
  block_ = block;
  out_ = out;
  prepare(tree);
  visit(0, 0);
}

void ShapWalker::visit(std::size_t node, std::size_t depth) {
  if ((*tree_)[node].leaf()) return;
  predictor_.route(index_, node, block_, isa_, levels_[depth].right.data());
  cross_edge(node, 0, depth + 1);
  cross_edge(node, 1, depth + 1);
}

void ShapWalker::cross_edge(std::size_t node, std::size_t side, std::size_t depth) {
  Level& above = levels_[depth - 1];
  Level& here = levels_[depth];
  here.feature = static_cast<std::size_t>((*tree_)[node].feature);
  std::size_t last_use = depth - 1;
  while (last_use > 0 && levels_[last_use].feature != here.feature) --last_use;
  Level& earlier = levels_[last_use];
  const double fraction = cover_share(*tree_, node, side);
  here.share = earlier.share * fraction;
  for (std::size_t q = 0; q < points_.size(); ++q) {
    const double t = points_[q];
    const double before = earlier.share + (1 - earlier.share) * t;
    const double after = here.share + (1 - here.share) * t;
    const auto single = [](double value) { return static_cast<float>(value); };
    effects_[q] = {single(after / before), single(here.share * (1 - t) / before), single(fraction),
                   single((1 - here.share) / after), single(-1 / (1 - t))};
  }
  const std::size_t child = static_cast<std::size_t>((*tree_)[node].left) + side;
  vectorised<step_down>(isa_, effects_.data(), effects_.size(), static_cast<float>(side),
                        (*tree_)[child].leaf() ? (*tree_)[child].value : 0, above.right.data(),
                        earlier.follows.data(), above.product.data(), here.follows.data(),
                        here.product.data(), here.slope.data(), here.below.data());
  earlier.superseded = true;
  visit(child, depth);
  credit(depth, earlier);
  earlier.superseded = false;
  if (depth > 1)
    vectorised<add_scaled<float>>(isa_, here.below.data(), 1.0F, here.below.size(),
                                  above.below.data());
}

void ShapWalker::credit(std::size_t depth, const Level& earlier) {
  const Level& here = levels_[depth];
  std::array<float, kRows> total;
  const auto give = [&](std::size_t feature, std::size_t other, float factor) {
    vectorised<add_scaled<double>>(isa_, total.data(), factor, out_.rows, out_.of(feature, other));
  };
  vectorised<integrate<false>>(isa_, weights_.data(), points_.size(), here.below.data(),
                               here.slope.data(), earlier.slope.data(), nullptr, total.data());
  give(here.feature, pairs_ ? here.feature : 0, 1);
  for (std::size_t level = 1; pairs_ && level < depth; ++level) {
    const Level& other = levels_[level];
    if (other.superseded) continue;
    vectorised<integrate<true>>(isa_, weights_.data(), points_.size(), here.below.data(),
                                here.slope.data(), earlier.slope.data(), other.slope.data(),
                                total.data());
    give(here.feature, other.feature, 0.5);
    give(other.feature, here.feature, 0.5);
    give(here.feature, here.feature, -0.5);
    give(other.feature, other.feature, -0.5);
  }
}

void add_path_changes(const Tree& tree, const std::vector<double>& means,
                      const std::uint32_t* leaves, const Attributions& out) {
  std::vector<std::size_t> parents(1, 0);
  for (std::size_t node = 0; node < tree.size(); ++node) {
    if (!tree[node].leaf()) parents.insert(parents.end(), 2, node);
  }
  for (std::size_t i = 0; i < out.rows; ++i) {
    for (std::size_t node = leaves[i]; node > 0; node = parents[node]) {
      out.of(static_cast<std::size_t>(tree[parents[node]].feature), 0)[i] +=
          means[node] - means[parents[node]];
    }
  }
}

}  // namespace costboost
