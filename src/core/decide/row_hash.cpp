#include "core/decide/row_hash.h"

#include <cmath>
#include <vector>

#include "core/base/random.h"

namespace costboost {

void hash_rows(const Table& table, double* out, Context& context) {
  constexpr std::size_t kBlockRows = 16384;
  context.for_ranges(table.rows(), kBlockRows, [&](Range rows, Context&) {
    std::vector<std::uint64_t> sums(rows.size(), 0);
    Entries entries;
    for (std::size_t column = 0; column < table.columns(); ++column) {
      const Seed seed = Seed().child(column);
      table.read_entries(column, rows, entries);
      for (std::size_t i = 0; i < entries.count; ++i) {
        const double value = entries.values[i];
        // NaN has many patterns of bits.
        const std::uint64_t bits = std::isnan(value) ? 1 : bit_cast<std::uint64_t>(value);
        sums[entries.rows[i] - rows.begin] += seed.bits(bits);
      }
    }
    for (std::size_t i = 0; i < sums.size(); ++i) {
      out[rows.begin + i] = static_cast<double>(sums[i] >> 11);
    }
  });
}

}  // namespace costboost
