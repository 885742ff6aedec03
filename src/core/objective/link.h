// From margins to predictions, and back.
#pragma once

#include "core/base/math.h"
#include "core/objective/objective.h"

#include <cmath>

namespace costboost {

struct LogLink {
  static COSTBOOST_INLINE float predict(float margin) { return vector_exp(margin); }
  static float link(float prediction) {
    return static_cast<float>(std::log(static_cast<double>(prediction)));
  }
};

// An objective whose outputs each go through `Link` by themselves.
template <class Link>
class Linked : public Objective {
 public:
  explicit Linked(std::size_t outputs) : outputs_(outputs) {}

  void transform(Columns<float> values, Isa isa) const override {
    for (std::size_t k = 0; k < outputs_; ++k) vectorised<predict_all>(isa, values[k], values.rows);
  }

  std::vector<float> link(std::vector<float> base_score) const override {
    for (float& score : base_score) score = Link::link(score);
    return base_score;
  }

 private:
  static COSTBOOST_INLINE void predict_all(float* values, std::size_t count) {
    for (std::size_t i = 0; i < count; ++i) values[i] = Link::predict(values[i]);
  }

  std::size_t outputs_;
};

}  // namespace costboost
