// Multi-class log loss, with one output for each class.
#include "core/objective/objective.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "core/base/math.h"

namespace costboost {
namespace {

// Calls emit(class, row, probability). `keep(class, row)` is a place to park a float until then.
template <class Keep, class Emit>
COSTBOOST_INLINE void softmax(Columns<const float> margins, std::size_t classes, Keep keep,
                              Emit emit) {
  std::array<float, kFormulaRows> highest;
  std::array<double, kFormulaRows> total;
  const std::size_t rows = margins.rows;
  std::copy_n(margins[0], rows, highest.begin());
  std::fill_n(total.begin(), rows, 0.0);
  for (std::size_t k = 1; k < classes; ++k) {
    for (std::size_t i = 0; i < rows; ++i) highest[i] = at_least(highest[i], margins[k][i]);
  }
  for (std::size_t k = 0; k < classes; ++k) {
    for (std::size_t i = 0; i < rows; ++i) {
      const float power = vector_exp(margins[k][i] - highest[i]);
      *keep(k, i) = power;
      total[i] += power;
    }
  }
  for (std::size_t k = 0; k < classes; ++k) {
    for (std::size_t i = 0; i < rows; ++i) emit(k, i, *keep(k, i) / static_cast<float>(total[i]));
  }
}

COSTBOOST_INLINE void predict_all(Columns<float> values, std::size_t classes) {
  softmax(
      {values.values, values.rows, values.stride}, classes,
      [=](std::size_t k, std::size_t i) COSTBOOST_INLINE_LAMBDA { return &values[k][i]; },
      [=](std::size_t k, std::size_t i, float p) COSTBOOST_INLINE_LAMBDA { values[k][i] = p; });
}

// The factor 2 in the hessian is xgboost's: it bounds the full Hessian by its diagonal.
COSTBOOST_INLINE void differentiate(Columns<const float> margins, std::size_t classes,
                                    const float* labels, const float* weights,
                                    Columns<Gradient> out) {
  softmax(
      margins, classes,
      [=](std::size_t k, std::size_t i) COSTBOOST_INLINE_LAMBDA { return &out[k][i].g; },
      [=](std::size_t k, std::size_t i, float p) COSTBOOST_INLINE_LAMBDA {
        const float weight = weights[i];
        const float hit = labels[i] == static_cast<float>(k) ? 1 : 0;
        out[k][i] = {(p - hit) * weight,
                     at_least(2 * p * (1 - p) * weight, weight > 0 ? 1e-16F : 0)};
      });
}

class Softmax : public Objective {
 public:
  explicit Softmax(std::size_t classes) : classes_(classes) {}

  void transform(Columns<float> values, Isa isa) const override {
    vectorised<predict_all>(isa, values, classes_);
  }

  Differentiator differentiator(const Sample& sample) const override {
    return row_by_row([&](Range block, Columns<const float> margins, Columns<Gradient> out,
                          Isa isa) {
      vectorised<differentiate>(isa, margins, classes_, sample.targets().labels_of(0) + block.begin,
                                sample.weights_from(block.begin), out);
    });
  }

  // Centred log shares.
  std::vector<float> base_score(const Sample& sample) const override {
    std::vector<double> shares(classes_, 0.0);
    for (std::size_t i = 0; i < sample.rows(); ++i)
      shares.at(static_cast<std::size_t>(sample.targets().labels[i])) += sample.weight(i);
    const double total = std::accumulate(shares.begin(), shares.end(), 0.0);
    for (double& share : shares) share = std::log(share / total + 1e-6);
    const double centre =
        std::accumulate(shares.begin(), shares.end(), 0.0) / static_cast<double>(classes_);
    std::vector<float> scores(classes_);
    for (std::size_t k = 0; k < classes_; ++k) scores[k] = static_cast<float>(shares[k] - centre);
    return scores;
  }

 private:
  std::size_t classes_;
};

}  // namespace

std::unique_ptr<Objective> make_softmax(const ObjectiveSpec& spec) {
  if (spec.name != "multi:softprob" && spec.name != "multi:softmax") return nullptr;
  return std::make_unique<Softmax>(spec.outputs);
}

}  // namespace costboost
