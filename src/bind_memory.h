// Read-only views of R's vectors that stay valid while R code runs.
//
// A pointer into an ALTREP vector is not safe to keep, even while the vector lives: a wrapper swaps
// its memory for a copy when anyone asks to write, and other classes may do as they like. R code
// runs between training rounds and at every check for interrupts. Asking for writable memory, as
// REAL() and Rcpp's vectors do, also copies a wrapper's values.
#pragma once

#include "core/base/types.h"

#include <Rcpp/Lightest>

#include <memory>
#include <type_traits>
#include <vector>

namespace costboost {

// The values of a double, integer, logical or raw vector. Valid only until R code next runs.
const void* current_memory(SEXP vector);

// The values as `type`, in memory that lives as long as the pointer. They are copied only to change
// their type, or out of memory that R does not manage. Release the last copy on R's thread.
std::shared_ptr<const void> hold_memory(SEXP vector, int type);

// T is double, int (logicals too) or Rbyte. NULL is empty.
template <class T>
class ReadOnly {
 public:
  explicit ReadOnly(SEXP vector)
      : memory_(hold_memory(vector, kType)), size_(static_cast<std::size_t>(Rf_xlength(vector))) {}

  const T* data() const { return static_cast<const T*>(memory_.get()); }
  std::size_t size() const { return size_; }
  const T* begin() const { return data(); }
  const T* end() const { return data() + size_; }
  const T& operator[](std::size_t i) const { return data()[i]; }

  // For a view in the core that outlives this object.
  const std::shared_ptr<const void>& owner() const { return memory_; }

 private:
  static constexpr int kType = std::is_same_v<T, double> ? REALSXP
                               : std::is_same_v<T, int>  ? INTSXP
                                                         : RAWSXP;

  std::shared_ptr<const void> memory_;
  std::size_t size_;
};

}  // namespace costboost
