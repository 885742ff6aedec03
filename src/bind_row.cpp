// One row of a data frame, read against a model's schema. Whatever needs a conversion, a warning
// or an error is left to align_features().
#include "bind_util.h"

#include <optional>
#include <string_view>
#include <unordered_map>

namespace costboost {
namespace {

// True of text that tidy_text() surely leaves as it is.
bool is_trimmed(std::string_view text) {
  const auto visible = [](char byte) { return byte > ' ' && byte <= '~'; };
  return !text.empty() && visible(text.front()) && visible(text.back());
}

// R keeps one copy of each string, so equal strings in one encoding are the same object.
std::optional<double> level_code(SEXP text, SEXP levels) {
  if (text == NA_STRING) return kMissing;
  if (TYPEOF(levels) != STRSXP || !is_trimmed(CHAR(text))) return {};
  for (R_xlen_t code = 0; code < XLENGTH(levels); ++code) {
    SEXP level = STRING_ELT(levels, code);
    if (level == text) return static_cast<double>(code);
    // An earlier level might be this one with spaces around it.
    if (LENGTH(level) > LENGTH(text) && !is_trimmed(CHAR(level))) break;
  }
  return {};
}

std::optional<double> category(SEXP column, SEXP levels) {
  if (TYPEOF(column) == STRSXP && Rf_isObject(column) == FALSE) {
    const Rcpp::Shield<SEXP> text(STRING_ELT(column, 0));
    return level_code(text, levels);
  }
  if (Rf_isFactor(column) == FALSE) return {};
  const int code = INTEGER_ELT(column, 0);
  if (code == NA_INTEGER) return kMissing;
  SEXP own = Rf_getAttrib(column, R_LevelsSymbol);
  if (TYPEOF(own) != STRSXP || code < 1 || code > XLENGTH(own)) return {};
  const Rcpp::Shield<SEXP> text(STRING_ELT(own, code - 1));
  return level_code(text, levels);
}

std::optional<double> cell(SEXP column, std::string_view kind, SEXP levels) {
  if (Rf_isVectorAtomic(column) == FALSE || XLENGTH(column) != 1) return {};
  if (kind == "factor" || kind == "text") return category(column, levels);
  const bool as_trained = (kind == "number" && Rf_isObject(column) == FALSE) ||
                          (kind == "date" && Rf_inherits(column, "Date") == TRUE) ||
                          (kind == "time" && Rf_inherits(column, "POSIXct") == TRUE);
  const int type = TYPEOF(column);
  if (!as_trained || (type != REALSXP && type != INTSXP && type != LGLSXP)) return {};
  return Rf_asReal(column);
}

}  // namespace
}  // namespace costboost

// The row's values in the model's order, with levels as codes from 0; or NULL.
// [[Rcpp::export(rng = false)]]
SEXP frame_row(SEXP frame, SEXP names, SEXP kinds, SEXP levels) {
  const Rcpp::Shield<SEXP> given(Rf_getAttrib(frame, R_NamesSymbol));
  const R_xlen_t count = Rf_xlength(names);
  if (TYPEOF(frame) != VECSXP || TYPEOF(given) != STRSXP || TYPEOF(names) != STRSXP ||
      TYPEOF(kinds) != STRSXP || TYPEOF(levels) != VECSXP || XLENGTH(kinds) != count ||
      XLENGTH(levels) != count)
    return R_NilValue;
  Rcpp::NumericVector row(Rcpp::no_init(count));
  std::unordered_map<SEXP, R_xlen_t> positions(static_cast<std::size_t>(XLENGTH(given)));
  for (R_xlen_t position = 0; position < XLENGTH(given); ++position) {
    if (!positions.emplace(STRING_ELT(given, position), position).second) return R_NilValue;
  }
  for (R_xlen_t j = 0; j < count; ++j) {
    const auto found = positions.find(STRING_ELT(names, j));
    if (found == positions.end()) return R_NilValue;
    const std::optional<double> value = costboost::cell(
        VECTOR_ELT(frame, found->second), CHAR(STRING_ELT(kinds, j)), VECTOR_ELT(levels, j));
    if (!value) return R_NilValue;
    row[j] = *value;
    // Two blank names of the model's must not share a column.
    positions.erase(found);
  }
  return row;
}
