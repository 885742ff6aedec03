// Actions under limits. Each binding takes the list that allocation() makes, and counts from one.
#include "bind_util.h"

#include "core/decide/batch.h"
#include "core/decide/prices.h"
#include "core/decide/relaxation.h"

namespace costboost {
namespace {

// A view, valid while `list` is. The checks are for stored fits, which may be damaged.
Allocation as_allocation(const Rcpp::List& list) {
  const auto doubles = [](SEXP vector, std::size_t length) {
    if (TYPEOF(vector) != REALSXP || static_cast<std::size_t>(Rf_xlength(vector)) != length) {
      throw Error("The limits do not fit the rows.");
    }
    return REAL_RO(vector);
  };
  const Rcpp::IntegerVector unlimited = list["action"];
  const Rcpp::List costs = list["costs"];
  SEXP values = list["values"];
  SEXP weights = list["weights"];
  Allocation problem;
  problem.rows = static_cast<std::size_t>(unlimited.size());
  problem.uses.resize(static_cast<std::size_t>(Rf_ncols(values)));
  problem.values = doubles(values, problem.rows * problem.actions());
  problem.weights = Rf_isNull(weights) ? nullptr : doubles(weights, problem.rows);
  problem.allowed = Rcpp::as<std::vector<double>>(list["allowed"]);

  const auto position = [](int from_one, std::size_t count) {
    if (from_one < 1 || static_cast<std::size_t>(from_one) > count) {
      throw Error("The limits do not fit the actions.");
    }
    return static_cast<Row>(from_one - 1);
  };
  problem.unlimited.reserve(problem.rows);
  for (const int action : unlimited)
    problem.unlimited.push_back(position(action, problem.actions()));
  const auto actions = Rcpp::as<std::vector<int>>(list["cost_actions"]);
  const auto limits = Rcpp::as<std::vector<int>>(list["cost_limits"]);
  std::size_t i = 0;
  for (SEXP cost : costs) {
    const std::size_t step = Rf_xlength(cost) == 1 ? 0 : 1;
    problem.uses[position(actions.at(i), problem.actions())].push_back(
        {position(limits.at(i), problem.limits()),
         {doubles(cost, step == 0 ? 1 : problem.rows), step}});
    ++i;
  }
  return problem;
}

// The value of solver(problem, context). The solvers use one thread.
template <class Solver>
auto solve(const Rcpp::List& allocation, const Solver& solver) {
  const Allocation problem = as_allocation(allocation);
  Resources resources = as_resources(allocation["resources"]);
  resources.threads = 1;
  decltype(solver(problem, std::declval<Context&>())) result;
  with_context(resources, [&](Context& context) { result = solver(problem, context); });
  return result;
}

Rcpp::IntegerVector from_one(const std::vector<Row>& actions) {
  return {actions.begin(), actions.end(), [](Row action) { return static_cast<int>(action) + 1; }};
}

}  // namespace
}  // namespace costboost

// [[Rcpp::export(rng = false)]]
Rcpp::IntegerVector allocation_batch(const Rcpp::List& allocation) {
  return costboost::from_one(costboost::solve(allocation, costboost::allocate_batch));
}

// [[Rcpp::export(rng = false)]]
std::vector<double> allocation_prices(const Rcpp::List& allocation) {
  return costboost::solve(allocation, costboost::find_prices);
}

// [[Rcpp::export(rng = false)]]
Rcpp::IntegerVector allocation_at_prices(const Rcpp::List& allocation,
                                         const std::vector<double>& prices) {
  using namespace costboost;
  return from_one(solve(allocation, [&](const Allocation& problem, Context& context) {
    if (prices.size() != problem.limits()) throw Error("The prices do not fit the limits.");
    return priced_actions(problem, prices, context);
  }));
}

// The weight on each action, if rows may be split.
// [[Rcpp::export(rng = false)]]
std::vector<double> allocation_shares(const Rcpp::List& allocation) {
  using namespace costboost;
  return solve(allocation, [](const Allocation& problem, Context& context) {
    const Relaxation relaxed = relax(problem, context);
    std::vector<double> shares(problem.actions());
    for (std::size_t row = 0; row < problem.rows; ++row) {
      shares[relaxed.actions[row]] += problem.weight(row);
    }
    for (const Fraction& part : relaxed.fractions) {
      shares[relaxed.actions[part.row]] -= part.weight;
      shares[part.action] += part.weight;
    }
    return shares;
  });
}
