// Bins that are kept from one training run to the next.
#include "bind_util.h"

#include "core/data/bin_store.h"

namespace costboost {

// Shared, since R code may free the store while a trainer fills it.
using StorePointer = Rcpp::XPtr<std::shared_ptr<BinStore>>;

std::shared_ptr<BinStore> as_bin_store(SEXP handle) { return *StorePointer(handle); }

}  // namespace costboost

// [[Rcpp::export(rng = false)]]
SEXP bin_store_new() {
  using namespace costboost;
  return StorePointer(new std::shared_ptr<BinStore>(std::make_shared<BinStore>()));
}

// [[Rcpp::export(rng = false)]]
void bin_store_free(SEXP handle) { costboost::StorePointer(handle).release(); }
