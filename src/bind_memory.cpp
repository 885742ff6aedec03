#include "bind_memory.h"

#include "core/base/types.h"

namespace costboost {
namespace {

// Wrappers can wrap each other, and a class's fields may lead in a circle.
constexpr int kMostWrappers = 8;

bool is_altrep(SEXP vector) { return ALTREP(vector) != 0; }

// The ordinary vector, among an ALTREP vector's fields, that `memory` belongs to; or NULL.
SEXP find_owner(SEXP vector, const void* memory, int type, int depth) {
  if (TYPEOF(vector) != type || depth > kMostWrappers) return R_NilValue;
  if (!is_altrep(vector)) return DATAPTR_RO(vector) == memory ? vector : R_NilValue;
  SEXP owner = find_owner(R_altrep_data1(vector), memory, type, depth + 1);
  return owner != R_NilValue ? owner : find_owner(R_altrep_data2(vector), memory, type, depth + 1);
}

Rcpp::RObject ordinary_vector(SEXP vector) {
  if (!is_altrep(vector)) return vector;
  const int type = TYPEOF(vector);
  SEXP owner = find_owner(vector, current_memory(vector), type, 0);
  if (owner != R_NilValue) return owner;
  return Rcpp::unwindProtect([&] {
    SEXP copy = PROTECT(Rf_allocVector(type, XLENGTH(vector)));
    Rf_copyVector(copy, vector);
    UNPROTECT(1);
    return copy;
  });
}

}  // namespace

const void* current_memory(SEXP vector) {
  if (!is_altrep(vector)) return DATAPTR_RO(vector);
  // A lazy vector allocates when asked for its memory, which can fail with an R error.
  const void* memory = nullptr;
  Rcpp::unwindProtect([&] {
    memory = DATAPTR_RO(vector);
    return R_NilValue;
  });
  return memory;
}

std::shared_ptr<const void> hold_memory(SEXP vector, int type) {
  if (vector == R_NilValue) return nullptr;
  const int given = TYPEOF(vector);
  if (given != REALSXP && given != INTSXP && given != LGLSXP && given != RAWSXP) {
    throw Error("An object is damaged: it has something else where numbers belong.");
  }
  // An element of a lazy list may have no other owner.
  const auto held = std::make_shared<Rcpp::RObject>(vector);
  if (given != type && (given != LGLSXP || type != INTSXP)) {
    *held = Rcpp::unwindProtect([&] { return Rf_coerceVector(vector, type); });
  }
  *held = ordinary_vector(*held);
  return {held, DATAPTR_RO(*held)};
}

}  // namespace costboost
