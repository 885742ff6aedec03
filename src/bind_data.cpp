// R's containers and settings as the engine's.
#include "bind_util.h"

#include <algorithm>
#include <numeric>
#include <string>

#include "core/data/binned_column.h"
#include "core/data/threshold.h"

namespace costboost {
namespace {

// Objects can be edited by hand or restored from a damaged file, and must not crash R.
void require(bool holds) {
  if (!holds) throw Error("The data object is damaged: its parts do not fit together.");
}

// The `index`th run of `rows` values.
Column dense_column(SEXP values, std::size_t index, std::size_t rows) {
  const int type = TYPEOF(values);
  require(type == REALSXP || type == INTSXP || type == LGLSXP);
  require((index + 1) * rows <= static_cast<std::size_t>(XLENGTH(values)));
  Column column;
  const auto locate = [&] {
    if (type == REALSXP) {
      column.doubles = REAL(values) + index * rows;
    } else {
      column.integers = INTEGER(values) + index * rows;
    }
    return R_NilValue;
  };
  // A lazy vector allocates when asked for its memory, which can fail with an R error.
  if (ALTREP(values) != 0) {
    Rcpp::unwindProtect(locate);
  } else {
    locate();
  }
  return column;
}

class SparseColumns {
 public:
  explicit SparseColumns(const Rcpp::S4& matrix)
      : starts_(exactly<INTSXP>(matrix.slot("p"))),
        rows_(exactly<INTSXP>(matrix.slot("i"))),
        values_(exactly<REALSXP>(matrix.slot("x"))) {}

  Column at(R_xlen_t index, int rows) const {
    require(index + 1 < starts_.size());
    const int begin = starts_[index];
    const int end = starts_[index + 1];
    require(0 <= begin && begin <= end && end <= std::min(rows_.size(), values_.size()));
    const int* first = rows_.begin() + begin;
    const int* last = rows_.begin() + end;
    require(std::adjacent_find(first, last, std::greater_equal<>()) == last);
    require(first == last || (*first >= 0 && *(last - 1) < rows));
    return {values_.begin() + begin, nullptr, first, static_cast<std::size_t>(end - begin), 0};
  }

 private:
  // A converted copy would not outlive this object.
  template <int kType>
  static SEXP exactly(SEXP slot) {
    require(TYPEOF(slot) == kType);
    return slot;
  }

  Rcpp::IntegerVector starts_;
  Rcpp::IntegerVector rows_;
  Rcpp::NumericVector values_;
};

}  // namespace

Table as_table(const Rcpp::List& features) {
  SEXP values = features["values"];
  const int row_count = features["rows"];
  const Rcpp::IntegerVector positions = features["positions"];
  require(row_count >= 0 &&
          std::all_of(positions.begin(), positions.end(), [](int p) { return p >= 1; }));
  const auto rows = static_cast<std::size_t>(row_count);
  const bool sparse = TYPEOF(values) == S4SXP;
  std::vector<Column> columns;
  if (sparse) {
    const SparseColumns matrix{Rcpp::S4(values)};
    for (const int position : positions) columns.push_back(matrix.at(position - 1, row_count));
  } else if (TYPEOF(values) == VECSXP) {
    for (const int position : positions) {
      require(position <= XLENGTH(values));
      SEXP column = VECTOR_ELT(values, position - 1);
      columns.push_back(dense_column(column, 0, rows));
      columns.back().levels = static_cast<std::size_t>(Rf_nlevels(column));
      require(columns.back().levels <= kMostLevels);
    }
  } else {
    for (const int position : positions) {
      columns.push_back(dense_column(values, static_cast<std::size_t>(position - 1), rows));
    }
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
  if (Rf_isNull(values) == TRUE) return {};
  const Rcpp::NumericVector doubles(values);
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
  const RowWeights row_weights{weights.size() == table.rows() ? weights.data() : nullptr,
                               std::accumulate(weights.begin(), weights.end(), 0.0)};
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
Rcpp::NumericVector integer64_values(const Rcpp::NumericVector& stored) {
  Rcpp::NumericVector values(stored.size());
  std::transform(stored.begin(), stored.end(), values.begin(), [](double bytes) {
    const auto value = costboost::bit_cast<std::int64_t>(bytes);
    return value == std::numeric_limits<std::int64_t>::min() ? NA_REAL : static_cast<double>(value);
  });
  return values;
}
