#include "core/objective/risk_sets.h"

#include "core/base/sort.h"
#include "core/objective/precise_exp.h"

namespace costboost {
namespace {

struct TimedRow {
  float value;
  Row row;
};

COSTBOOST_INLINE void exponentiate(const float* margins, std::size_t count,
                                   double* __restrict out) {
  for (std::size_t i = 0; i < count; ++i) out[i] = precise_exp(margins[i]);
}

}  // namespace

RiskSets::RiskSets(const Sample& sample)
    : sample_(sample), lifetimes_(sample.rows(), 0), hazards_(sample.rows()) {
  const float* labels = sample.targets().labels_of(0);
  std::vector<TimedRow> by_time;
  for (Row row = 0; row < sample.rows(); ++row) {
    if (sample.weight(row) > 0) by_time.push_back({magnitude(labels[row]), row});
  }
  sort_by_value(by_time);
  for (std::size_t begin = 0, end = 0; begin < by_time.size(); begin = end) {
    double events = 0;
    for (; end < by_time.size() && by_time[end].value == by_time[begin].value; ++end) {
      if (labels[by_time[end].row] > 0) events += sample.weight(by_time[end].row);
    }
    if (events > 0) events_.push_back(events);
    for (std::size_t i = begin; i < end; ++i)
      lifetimes_[by_time[i].row] = static_cast<Row>(events_.size());
  }
}

void RiskSets::update(const float* margins, Context& context) {
  for_formula_blocks(hazards_.size(), context, [&](Range block) {
    vectorised<exponentiate>(context.isa(), margins + block.begin, block.size(),
                             &hazards_[block.begin]);
  });
  at_risk_.assign(events_.size() + 1, 0);
  for (std::size_t row = 0; row < hazards_.size(); ++row)
    at_risk_[lifetimes_[row]] += hazards_[row] * sample_.weight(row);
  std::partial_sum(at_risk_.rbegin(), at_risk_.rend(), at_risk_.rbegin());
}

}  // namespace costboost
