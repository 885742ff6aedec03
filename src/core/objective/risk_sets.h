// Who is still at risk at each event, for Cox's partial likelihood. Events at the same time share
// one risk set (Breslow 1974), so the order of the rows does not matter.
#pragma once

#include "core/objective/objective.h"

namespace costboost {

// A label is the time of an event, or minus the time of censoring.
class RiskSets {
 public:
  explicit RiskSets(const Sample& sample);

  // The weight of the events at each distinct time, earliest first.
  const std::vector<double>& events() const { return events_; }
  // For each row, how many of those times it is at risk at.
  const std::vector<Row>& lifetimes() const { return lifetimes_; }

  // Takes new margins.
  void update(const float* margins, Context& context);
  // e^margin by row, and its weighted sum over the rows at risk at each time.
  const std::vector<double>& hazards() const { return hazards_; }
  double at_risk(std::size_t time) const { return at_risk_[time + 1]; }

 private:
  const Sample& sample_;
  std::vector<double> events_;
  std::vector<Row> lifetimes_;
  std::vector<double> hazards_;
  std::vector<double> at_risk_;
};

}  // namespace costboost
