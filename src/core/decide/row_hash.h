// A number for each row that rows share if their features are equal, and otherwise almost never.
#pragma once

#include "core/base/context.h"
#include "core/data/table.h"

namespace costboost {

// Whole numbers below 2^53. A sparse table and its dense copy give the same.
void hash_rows(const Table& table, double* out, Context& context);

}  // namespace costboost
