// A loss function: its gradients, its link and its best constant.
#pragma once

#include "core/base/simd.h"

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
};

struct Targets {
  const float* labels;
  const float* weights;
};

class Objective {
 public:
  // The most rows that transform() and gradients() take at once.
  static constexpr std::size_t kBlockRows = 1024;

  virtual ~Objective() = default;

  virtual std::size_t outputs() const { return 1; }

  // Margins to predictions, in place.
  virtual void transform(Columns<float> values, Isa isa) const = 0;

  virtual void gradients(Columns<const float> margins, Targets targets, Columns<Gradient> out,
                         Isa isa) const = 0;

  // The default `base_score` of each output. `reweighted` tells that the weights include a
  // `scale_pos_weight`, for which xgboost takes one Newton step instead of the mean.
  virtual std::vector<float> base_score(Targets targets, std::size_t rows,
                                        bool reweighted) const = 0;

  // The margin that a `base_score` stands for.
  virtual float start_margin(float base_score) const { return base_score; }

  // For losses without curvature: the quantile of its rows' residuals that a leaf is reset to.
  virtual std::optional<double> leaf_quantile() const { return std::nullopt; }
};

// The margins of `rows` rows before the first tree, output by output.
std::vector<float> start_margins(const Objective& objective, const std::vector<float>& base_score,
                                 std::size_t rows);

// An objective by xgboost's name, or "custom" for margins whose gradients come from outside.
// `shape` is its own parameter, if it has one: a Tweedie power, Huber slope, quantile or Poisson
// step.
std::unique_ptr<Objective> make_objective(const std::string& name, std::size_t outputs,
                                          float shape);

// Null for an unknown name.
std::unique_ptr<Objective> make_pointwise(const std::string& name, float shape);
std::unique_ptr<Objective> make_softmax(std::size_t classes);

}  // namespace costboost
