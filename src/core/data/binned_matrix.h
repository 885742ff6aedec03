// The training data as the histogram method reads it.
//
// Every bundle's codes are kept twice: by column, where partitioning a node reads one of them, and
// by row in panels of up to 32 bundles, where a histogram reads them all from half a cache line.
#pragma once

#include "core/data/bundle.h"

#include <vector>

namespace costboost {

// Byte bundles side by side, or one wide bundle, which is read from its column.
struct Panel {
  static constexpr std::size_t kWidth = 32;

  Range bundles;
  std::size_t stride = 0;  // a power of two, so that no row straddles a cache line
  Buffer<std::uint8_t> codes;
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

  // Turns a flag for each of the feature's bins into one for each code of its bundle.
  std::vector<std::uint8_t> by_code(std::size_t feature,
                                    const std::vector<std::uint8_t>& by_bin) const;

 private:
  void lay_out_panels(Context& context);

  std::size_t rows_;
  bool sparse_;
  std::size_t total_bins_ = 0;
  std::vector<BinnedFeature> features_;
  std::vector<Bundle> bundles_;
  std::vector<Panel> panels_;
};

}  // namespace costboost
