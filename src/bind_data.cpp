// R's containers and settings as the engine's.
#include "bind_util.h"

#include <algorithm>
#include <string>

#include "core/data/binned_column.h"
#include "core/data/threshold.h"

namespace costboost {
namespace {

// Objects can be edited by hand or restored from a damaged file, and must not crash R.
void require(bool holds) {
  if (!holds) throw Error("The data object is damaged: its parts do not fit together.");
}

// A vector or a matrix, whose columns have `rows` values each.
class DenseColumns {
 public:
  DenseColumns(SEXP values, std::size_t rows)
      : real_(TYPEOF(values) == REALSXP),
        rows_(rows),
        size_(static_cast<std::size_t>(Rf_xlength(values))) {
    require(real_ || TYPEOF(values) == INTSXP || TYPEOF(values) == LGLSXP);
    memory_ = hold_memory(values, TYPEOF(values));
  }

  Column at(std::size_t index) const {
    require((index + 1) * rows_ <= size_);
    Column column;
    if (real_) {
      column.doubles = static_cast<const double*>(memory_.get()) + index * rows_;
    } else {
      column.integers = static_cast<const int*>(memory_.get()) + index * rows_;
    }
    column.owner = memory_;
    return column;
  }

 private:
  bool real_;
  std::size_t rows_;
  std::size_t size_;
  std::shared_ptr<const void> memory_;
};

struct SparseSlots {
  explicit SparseSlots(const Rcpp::S4& matrix)
      : starts(exactly(matrix.slot("p"), INTSXP)),
        rows(exactly(matrix.slot("i"), INTSXP)),
        values(exactly(matrix.slot("x"), REALSXP)) {}

  static SEXP exactly(SEXP slot, int type) {
    require(TYPEOF(slot) == type);
    return slot;
  }

  ReadOnly<int> starts;
  ReadOnly<int> rows;
  ReadOnly<double> values;
};

Column sparse_column(const std::shared_ptr<const SparseSlots>& slots, std::size_t index, int rows) {
  require(index + 1 < slots->starts.size());
  const int begin = slots->starts[index];
  const int end = slots->starts[index + 1];
  require(0 <= begin && begin <= end &&
          static_cast<std::size_t>(end) <= std::min(slots->rows.size(), slots->values.size()));
  const int* first = slots->rows.data() + begin;
  const int* last = slots->rows.data() + end;
  require(std::adjacent_find(first, last, std::greater_equal<>()) == last);
  require(first == last || (*first >= 0 && *(last - 1) < rows));
  return {slots->values.data() + begin,          nullptr, first,
          static_cast<std::size_t>(end - begin), 0,       slots};
}

}  // namespace

Table as_table(const Rcpp::List& features) {
  SEXP values = features["values"];
  const int row_count = features["rows"];
  const ReadOnly<int> positions(features["positions"]);
  require(row_count >= 0 &&
          std::all_of(positions.begin(), positions.end(), [](int p) { return p >= 1; }));
  const auto rows = static_cast<std::size_t>(row_count);
  const bool sparse = TYPEOF(values) == S4SXP;
  std::vector<Column> columns;
  columns.reserve(positions.size());
  if (sparse) {
    const auto slots = std::make_shared<const SparseSlots>(Rcpp::S4(values));
    for (const int position : positions)
      columns.push_back(sparse_column(slots, static_cast<std::size_t>(position - 1), row_count));
  } else if (TYPEOF(values) == VECSXP) {
    for (const int position : positions) {
      require(position <= XLENGTH(values));
      const Rcpp::Shield<SEXP> column(VECTOR_ELT(values, position - 1));
      columns.push_back(DenseColumns(column, rows).at(0));
      columns.back().levels = static_cast<std::size_t>(Rf_nlevels(column));
      require(columns.back().levels <= kMostLevels);
    }
  } else {
    const DenseColumns matrix(values, rows);
    for (const int position : positions)
      columns.push_back(matrix.at(static_cast<std::size_t>(position - 1)));
  }
  return {rows, std::move(columns), sparse, Rcpp::as<double>(features["missing"]),
          features.containsElementNamed("absent_is_missing")};
}

Resources as_resources(const Rcpp::List& resources) {
  Resources out;
  out.threads = static_cast<std::size_t>(std::max(1, Rcpp::as<int>(resources["threads"])));
  out.isa = std::min(best_isa(), static_cast<Isa>(Rcpp::as<int>(resources["isa"])));
  // Unlike Rcpp::checkUserInterrupt(), this lets a time limit reach R as the error that it is.
  out.poll = [] {
    Rcpp::unwindProtect([] {
      R_CheckUserInterrupt();
      return R_NilValue;
    });
  };
  return out;
}

std::vector<float> as_floats(SEXP values) {
  const ReadOnly<double> doubles(values);
  return {doubles.begin(), doubles.end()};
}

}  // namespace costboost

// [[Rcpp::export(rng = false)]]
int engine_cores() { return static_cast<int>(costboost::usable_cores()); }

// [[Rcpp::export(rng = false)]]
int engine_best_isa() { return static_cast<int>(costboost::best_isa()); }

// The thresholds that act as these values do in single precision.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector float_thresholds(const std::vector<float>& values) {
  return {values.begin(), values.end(), costboost::lowest_rounding_to};
}

// [[Rcpp::export(rng = false)]]
std::vector<float> single_precision(const std::vector<float>& values) { return values; }

// Each column's cuts as the histogram method places them; none for a categorical one.
// [[Rcpp::export(rng = false)]]
std::vector<std::vector<double>> column_cuts(const Rcpp::List& features, SEXP weight,
                                             std::size_t max_bin) {
  using namespace costboost;
  const Table table = as_table(features);
  const std::vector<float> weights = as_floats(weight);
  const RowWeights row_weights(weights.size() == table.rows() ? weights.data() : nullptr,
                               table.rows(), max_bin);
  std::vector<std::vector<double>> cuts;
  Entries entries;
  for (std::size_t column = 0; column < table.columns(); ++column) {
    cuts.push_back(
        bin_column(table, column, max_bin, row_weights, Isa::kBaseline, entries).bins.cuts);
  }
  return cuts;
}

// bit64 keeps each integer in the bytes of a double, and the lowest one means NA.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector integer64_values(SEXP integers) {
  const costboost::ReadOnly<double> stored(integers);
  Rcpp::NumericVector values(stored.size());
  std::transform(stored.begin(), stored.end(), values.begin(), [](double bytes) {
    const auto value = costboost::bit_cast<std::int64_t>(bytes);
    return value == std::numeric_limits<std::int64_t>::min() ? NA_REAL : static_cast<double>(value);
  });
  return values;
}
