// A loss function: its gradients, its link and its best constant.
#pragma once

#include "core/base/context.h"
#include "core/base/random.h"
#include "core/objective/targets.h"

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace costboost {

// Some rows of a matrix with one column per output: output k of row i is values[k * stride + i].
template <class T>
struct Columns {
  T* values;
  std::size_t rows;
  std::size_t stride;

  COSTBOOST_INLINE T* operator[](std::size_t output) const { return values + output * stride; }
  Columns part(Range range) const { return {values + range.begin, range.size(), stride}; }
};

// xgboost's `lambdarank_` parameters.
struct RankingParams {
  bool draws_pairs = false;
  std::size_t pairs = 1;  // draws for each row, or else the top ranks that meet every other row
  bool exponential_gain = true;
  bool normalises = true;         // by the size of a query's gradients
  bool normalises_scores = true;  // by the distance between a pair's scores
  bool unbiased = false;          // labels are clicks, and rows are in the order shown
  double bias_norm = 1;
};

// An objective by xgboost's name, or "custom" for margins whose gradients come from outside.
// Prediction needs only the name and the outputs.
struct ObjectiveSpec {
  std::string name;
  std::size_t outputs = 1;
  // Its own number, if it has one, for all outputs or for each: a Tweedie power, Huber slope,
  // quantile, expectile, Poisson step or scale of log times.
  std::vector<float> shapes{};
  float scale_pos_weight = 1;
  std::string distribution{};  // of log times
  RankingParams ranking{};
};

inline float shape_of(const std::vector<float>& shapes, std::size_t output) {
  return shapes.empty() ? 0 : shapes[output % shapes.size()];
}

// Writes the gradients of all rows of a sample from all their margins, once a round. It may keep
// what it has learnt of the sample, and draw from the round's seed.
using Differentiator = std::function<void(Columns<const float>, Columns<Gradient>, Seed, Context&)>;

class Objective {
 public:
  virtual ~Objective() = default;

  // Margins to predictions, in place, for at most kFormulaRows rows.
  virtual void transform(Columns<float> /*values*/, Isa /*isa*/) const {}

  // The sample and the objective must outlive the result.
  virtual Differentiator differentiator(const Sample& sample) const = 0;

  // The default `base_score` of each output.
  virtual std::vector<float> base_score(const Sample& sample) const = 0;

  // The margins that a `base_score` stands for.
  virtual std::vector<float> link(std::vector<float> base_score) const { return base_score; }

  // For losses without curvature: the quantile of its rows' residuals that a leaf is reset to.
  virtual std::optional<double> leaf_quantile(std::size_t /*output*/) const { return std::nullopt; }
};

// Runs body(block) over [0, rows) in blocks of at most kFormulaRows.
template <class Body>
void for_formula_blocks(std::size_t rows, Context& context, const Body& body) {
  context.for_ranges(rows, 8 * kFormulaRows, [&](Range task, Context&) {
    for (std::size_t begin = task.begin; begin < task.end; begin += kFormulaRows)
      body(Range{begin, std::min(task.end, begin + kFormulaRows)});
  });
}

// For a loss in which rows do not interact: formula(block, its margins, its gradients, isa).
template <class Formula>
Differentiator row_by_row(Formula formula) {
  return [formula](Columns<const float> margins, Columns<Gradient> out, Seed, Context& context) {
    for_formula_blocks(margins.rows, context, [&](Range block) {
      formula(block, margins.part(block), out.part(block), context.isa());
    });
  };
}

// The margins of `rows` rows before the first tree, output by output.
std::vector<float> start_margins(const Objective& objective, const std::vector<float>& base_score,
                                 std::size_t rows);

std::unique_ptr<Objective> make_objective(const ObjectiveSpec& spec);

// The families of objectives. Each gives null for a name that is not its own.
std::unique_ptr<Objective> make_pointwise(const ObjectiveSpec& spec);
std::unique_ptr<Objective> make_softmax(const ObjectiveSpec& spec);
std::unique_ptr<Objective> make_expectile(const ObjectiveSpec& spec);
std::unique_ptr<Objective> make_cox(const ObjectiveSpec& spec);
std::unique_ptr<Objective> make_aft(const ObjectiveSpec& spec);
std::unique_ptr<Objective> make_lambdarank(const ObjectiveSpec& spec);

}  // namespace costboost
