// The training data as the histogram method reads it.
//
// A byte bundle's codes are kept twice: by column, where partitioning a node reads one of them, and
// by row in panels of up to 32 bundles, where a histogram reads them all from half a cache line.
#pragma once

#include "core/data/bundle.h"

#include <vector>

namespace costboost {

// Bundles whose histograms are built together: up to 32 byte bundles side by side; one of words,
// which is read from its column; or listed ones, as a sparse matrix by row.
struct Panel {
  static constexpr std::size_t kWidth = 32;

  Storage storage = Storage::kBytes;
  Range bundles;

  std::size_t stride = 0;  // a power of two, so that no row straddles a cache line
  Buffer<std::uint8_t> codes;

  // A cell numbers one code of one bundle. Row r's ascending cells start at row_starts[r].
  std::vector<std::uint32_t> first_cells;  // of each bundle, and then their count
  std::vector<std::size_t> row_starts;
  Buffer<std::uint32_t> cells;
};

struct BinnedFeature {
  Bins bins;
  std::size_t bundle = 0;
  std::size_t member = 0;
  std::size_t offset = 0;  // of its first bin in a node's histogram
};

class BinnedMatrix {
 public:
  // `weights` shape the cuts and may be null.
  BinnedMatrix(const Table& table, const float* weights, std::size_t max_bin, Context& context);

  std::size_t rows() const { return rows_; }
  bool sparse() const { return sparse_; }
  std::size_t total_bins() const { return total_bins_; }
  const std::vector<BinnedFeature>& features() const { return features_; }
  const std::vector<Bundle>& bundles() const { return bundles_; }
  const std::vector<Panel>& panels() const { return panels_; }

  // Turns a flag for each of the feature's bins into one for each code of its column.
  std::vector<std::uint8_t> by_code(std::size_t feature,
                                    const std::vector<std::uint8_t>& by_bin) const;

 private:
  void plan_panels();
  void fill_bytes(Panel& panel, Context& context) const;
  void fill_listed(Panel& panel, Context& context) const;

  std::size_t rows_;
  bool sparse_;
  std::size_t total_bins_ = 0;
  std::vector<BinnedFeature> features_;
  std::vector<Bundle> bundles_;
  std::vector<Panel> panels_;
};

}  // namespace costboost
