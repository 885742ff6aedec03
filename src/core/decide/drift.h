// Coarse histograms of features, by which later data is compared with the training data.
#pragma once

#include "core/base/context.h"
#include "core/data/table.h"

namespace costboost {

// Ascending values that part a column into about ten bins; a bin ends with its cut. A value that
// many rows share gets a bin to itself, as does each level.
std::vector<double> decile_cuts(const Table& table, std::size_t column, Entries& scratch);

// The weight in each bin, and last that of missing values. `weights` has a value for each row, and
// adds up to `total`.
std::vector<double> bin_weights(const Table& table, std::size_t column,
                                const std::vector<double>& cuts, const double* weights,
                                double total, Entries& scratch);

}  // namespace costboost
