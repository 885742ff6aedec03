// Histograms of features. Each result has the columns' values one after another.
#include "bind_util.h"

#include <numeric>

#include "core/decide/drift.h"

namespace costboost {
namespace {

using ByColumn = std::vector<std::vector<double>>;

// The values of body(column, scratch) for each column.
template <class Body>
ByColumn map_columns(const Table& table, const Rcpp::List& resources, const Body& body) {
  ByColumn results(table.columns());
  with_context(as_resources(resources), [&](Context& context) {
    std::vector<Entries> scratch(context.workers());
    context.for_each(table.columns(), [&](std::size_t column, Context& inner) {
      results[column] = body(column, scratch[inner.worker()]);
    });
  });
  return results;
}

Rcpp::List joined(const ByColumn& columns) {
  std::vector<double> values;
  std::vector<int> sizes;
  for (const std::vector<double>& column : columns) {
    values.insert(values.end(), column.begin(), column.end());
    sizes.push_back(static_cast<int>(column.size()));
  }
  return Rcpp::List::create(Rcpp::Named("values") = values, Rcpp::Named("sizes") = sizes);
}

// A stored fit may be damaged.
ByColumn parted(const Rcpp::List& list, std::size_t count) {
  const auto values = Rcpp::as<std::vector<double>>(list["values"]);
  ByColumn columns;
  auto next = values.begin();
  for (const int size : Rcpp::as<std::vector<int>>(list["sizes"])) {
    if (size < 0 || size > values.end() - next) break;
    columns.emplace_back(next, next + size);
    next += size;
  }
  if (columns.size() != count) throw Error("The fit's summaries do not fit its features.");
  return columns;
}

}  // namespace
}  // namespace costboost

// [[Rcpp::export(rng = false)]]
Rcpp::List histogram_cuts(const Rcpp::List& features, const Rcpp::List& resources) {
  using namespace costboost;
  const Table table = as_table(features);
  return joined(map_columns(table, resources, [&](std::size_t column, Entries& scratch) {
    return decile_cuts(table, column, scratch);
  }));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List histogram_weights(const Rcpp::List& features, const Rcpp::List& cuts,
                             const std::vector<double>& weights, const Rcpp::List& resources) {
  using namespace costboost;
  const Table table = as_table(features);
  if (weights.size() != table.rows()) throw Error("The weights do not fit the rows.");
  const ByColumn by_column = parted(cuts, table.columns());
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  return joined(map_columns(table, resources, [&](std::size_t column, Entries& scratch) {
    return bin_weights(table, column, by_column[column], weights.data(), total, scratch);
  }));
}
