#include "core/data/bundle.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace costboost {
namespace {

// Calls visit(row, bin) for the rows that the column stores.
template <class Visit>
void for_stored(const BinnedColumn& column, std::size_t rows, Visit visit) {
  const std::uint8_t* bins = column.bytes.data();
  if (column.listed) {
    for (std::size_t i = 0; i < column.rows.size(); ++i) visit(column.rows[i], bins[i]);
  } else {
    for (std::size_t row = 0; row < rows; ++row) visit(row, bins[row]);
  }
}

// Whether listing a column's rows costs less than its share of a byte in every row.
bool better_listed(const BinnedColumn& column, std::size_t rows) {
  constexpr std::size_t kListedCost = 24;
  return column.listed && column.rows.size() * kListedCost * kByteCodes < rows * column.bins.size();
}

Bundle bundle_alone(BinnedColumn& column, std::size_t feature, std::size_t rows) {
  Bundle bundle;
  bundle.members.push_back({feature, {}, column.background_bin});
  bundle.codes = column.bins.size();
  if (bundle.codes > kByteCodes) {
    bundle.storage = Storage::kWords;
    bundle.words = std::move(column.words);
  } else if (better_listed(column, rows)) {
    bundle.storage = Storage::kListed;
    bundle.rows = std::move(column.rows);
    bundle.bytes = std::move(column.bytes);
  } else if (column.listed) {
    bundle.bytes.reserve(rows);
    std::fill_n(bundle.bytes.data(), rows, static_cast<std::uint8_t>(column.background_bin));
    for_stored(column, rows, [&](std::size_t row, std::uint8_t bin) { bundle.bytes[row] = bin; });
  } else {
    bundle.bytes = std::move(column.bytes);
  }
  return bundle;
}

// A byte bundle that is still taking columns.
class OpenBundle {
 public:
  OpenBundle(BinnedColumn& column, std::size_t feature, std::size_t rows)
      : rows_(rows), code_rows_(column.bins.size(), 0), meanings_(column.bins.size()) {
    for_stored(column, rows, [&](std::size_t, std::uint8_t bin) { ++code_rows_[bin]; });
    code_rows_[column.background_bin] +=
        static_cast<Row>(column.listed ? rows - column.rows.size() : 0);
    for (std::size_t bin = 0; bin < meanings_.size(); ++bin) {
      if (bin != column.background_bin) meanings_[bin].push_back({0, bin});
    }
    bundle_ = bundle_alone(column, feature, rows);
  }

  bool try_add(BinnedColumn& column, std::size_t feature, std::size_t max_codes) {
    const std::size_t bins = column.bins.size();
    if (bins > max_codes || meanings_.size() > max_codes) return false;
    const std::vector<Row> pair_rows = count_pairs(column);
    std::size_t codes = 0;
    for (std::size_t code = 0; code < meanings_.size(); ++code) {
      const Row* counts = &pair_rows[code * bins];
      const auto used = std::count_if(counts, counts + bins, [](Row count) { return count > 0; });
      codes += std::max<std::size_t>(1, static_cast<std::size_t>(used));
    }
    if (codes > max_codes) return false;

    const std::vector<std::uint8_t> recode = assign_codes(column, pair_rows);
    std::uint8_t* bytes = bundle_.bytes.data();
    for_stored(column, rows_, [=, table = recode.data()](std::size_t row, std::uint8_t bin) {
      bytes[row] = table[bytes[row] * bins + bin];
    });
    bundle_.members.push_back({feature, {}, column.background_bin});
    column.bytes = {};
    return true;
  }

  Bundle close() && {
    bundle_.codes = meanings_.size();
    for (std::size_t code = 0; code < meanings_.size(); ++code) {
      for (const MemberBin& part : meanings_[code]) {
        bundle_.members[part.member].codes.push_back(
            {static_cast<std::uint8_t>(code), static_cast<std::uint8_t>(part.bin)});
      }
    }
    return std::move(bundle_);
  }

 private:
  struct MemberBin {
    std::size_t member;
    std::size_t bin;
  };

  // Rows for each present code (major) and bin of the new column (minor).
  std::vector<Row> count_pairs(const BinnedColumn& column) const {
    const std::size_t bins = column.bins.size();
    std::vector<Row> pair_rows(meanings_.size() * bins, 0);
    const std::uint8_t* bytes = bundle_.bytes.data();
    for_stored(column, rows_, [=, counts = pair_rows.data()](std::size_t row, std::uint8_t bin) {
      ++counts[bytes[row] * bins + bin];
    });
    for (std::size_t code = 0; code < meanings_.size(); ++code) {
      Row* counts = &pair_rows[code * bins];
      counts[column.background_bin] +=
          code_rows_[code] - std::accumulate(counts, counts + bins, Row{0});
    }
    return pair_rows;
  }

  // The background bin is served first and keeps the old code, so unlisted rows need no rewriting.
  std::vector<std::uint8_t> assign_codes(const BinnedColumn& column,
                                         const std::vector<Row>& pair_rows) {
    const std::size_t bins = column.bins.size();
    const std::size_t old_codes = meanings_.size();
    std::vector<std::uint8_t> recode(pair_rows.size());
    for (std::size_t code = 0; code < old_codes; ++code) {
      const std::vector<MemberBin> inherited = meanings_[code];
      bool taken = false;
      for (std::size_t step = 0; step < bins; ++step) {
        const std::size_t bin = (column.background_bin + step) % bins;
        if (pair_rows[code * bins + bin] == 0) continue;
        const std::size_t target = taken ? meanings_.size() : code;
        if (taken) {
          meanings_.push_back(inherited);
          code_rows_.push_back(0);
        }
        taken = true;
        if (step > 0) meanings_[target].push_back({bundle_.members.size(), bin});
        code_rows_[target] = pair_rows[code * bins + bin];
        recode[code * bins + bin] = static_cast<std::uint8_t>(target);
      }
    }
    return recode;
  }

  std::size_t rows_;
  Bundle bundle_;
  std::vector<Row> code_rows_;
  std::vector<std::vector<MemberBin>> meanings_;  // per code, the members outside their background
};

}  // namespace

std::vector<Bundle> make_bundles(std::vector<BinnedColumn>& columns, std::size_t rows,
                                 std::size_t max_codes, Context& context) {
  std::vector<Bundle> bundles;
  std::vector<std::size_t> order;
  for (std::size_t feature = 0; feature < columns.size(); ++feature) {
    if (better_listed(columns[feature], rows)) {
      bundles.push_back(bundle_alone(columns[feature], feature, rows));
    } else if (columns[feature].bins.size() > 1) {
      order.push_back(feature);
    }
  }
  // Stable, so that the one-hot columns of a variable stay together.
  std::stable_sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) {
    return columns[a].bins.size() < columns[b].bins.size();
  });

  for (auto next = order.begin(); next != order.end();) {
    const std::size_t first = *next++;
    if (columns[first].bins.size() > max_codes / 2) {
      bundles.push_back(bundle_alone(columns[first], first, rows));
      continue;
    }
    OpenBundle open(columns[first], first, rows);
    while (next != order.end() && open.try_add(columns[*next], *next, max_codes)) ++next;
    bundles.push_back(std::move(open).close());
    context.checkpoint();
  }
  return bundles;
}

}  // namespace costboost
