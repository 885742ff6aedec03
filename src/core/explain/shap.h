// Each feature's share of a tree's prediction.
#pragma once

#include "core/base/simd.h"
#include "core/predict/predictor.h"

#include <vector>

namespace costboost {

// Where one output's values for a block of rows go: those of feature f start at f * stride, and
// those of the pair (f, g) at (f + g * width) * stride.
struct Attributions {
  double* values;
  std::size_t rows;
  std::size_t stride;
  std::size_t width;

  double* of(std::size_t feature, std::size_t other) const {
    return values + (feature + other * width) * stride;
  }
};

// Each node's prediction, averaged over its leaves by their cover.
std::vector<double> node_means(const Tree& tree);

// What an edge does at one point to a row that follows its feature still, no longer, or did not
// before.
struct EdgeEffect {
  float kept_ratio, left_ratio, gone_ratio;
  float kept_slope, gone_slope;
};

// Exact Shapley values of the game in which an absent feature follows the covers (Lundberg, Erion
// and Lee 2018), for a block of rows at a time.
//
// On the path to a leaf, feature j lets a share z_j of the cover through, and the row itself (o_j =
// 1) or not (o_j = 0). With f_j(t) = z_j + (o_j - z_j) t and a_j = (o_j - z_j) / f_j, the leaf
// gives feature i its value times the integral over [0, 1] of a_i(t) prod_j f_j(t), and a pair half
// that of a_i a_k prod_j f_j. These are polynomials, so a few Gauss-Legendre points are exact. Each
// edge is credited with the change that it makes to its feature's a, times the sum over the leaves
// below it. One tree is worked in single precision, and trees are added up in double.
class ShapWalker {
 public:
  // With `pairs`, the values are interactions, and those of (f, f) are the main effects.
  ShapWalker(const Predictor& predictor, bool pairs, Isa isa)
      : predictor_(predictor), pairs_(pairs), isa_(isa) {}

  // `index` is the tree's number in the predictor, and `block` the predictor's slots.
  void add(const Tree& tree, std::size_t index, const double* block, const Attributions& out);

 private:
  static constexpr std::size_t kRows = Predictor::kBlockRows;

  // The state after an edge. Arrays of points by rows hold kRows values for each point.
  struct Level {
    std::size_t feature = 0;
    double share = 1;            // z
    bool superseded = false;     // a later edge of the path has the same feature
    std::vector<float> right;    // by row, at the node below
    std::vector<float> follows;  // o by row
    std::vector<float> product;  // prod f, by point and row
    std::vector<float> slope;    // a, by point and row
    std::vector<float> below;    // the leaves' value times product, by point and row
  };

  void prepare(const Tree& tree);
  void visit(std::size_t node, std::size_t depth);
  void cross_edge(std::size_t node, std::size_t side, std::size_t depth);
  void credit(std::size_t depth, const Level& earlier);

  const Predictor& predictor_;
  bool pairs_;
  Isa isa_;
  const Tree* tree_ = nullptr;
  std::size_t index_ = 0;
  const double* block_ = nullptr;
  Attributions out_{};
  std::vector<double> points_;
  std::vector<double> weights_;
  std::vector<EdgeEffect> effects_;  // by point
  std::vector<Level> levels_;        // the first, above the root, also stands for an unused feature
};

// Saabas's approximation: each split on a row's path is credited with the change in the node means.
void add_path_changes(const Tree& tree, const std::vector<double>& means,
                      const std::uint32_t* leaves, const Attributions& out);

}  // namespace costboost
