#include "core/data/bundle.h"

#include <algorithm>
#include <iterator>
#include <numeric>
#include <utility>

namespace costboost {
namespace {

constexpr std::size_t kTaskRows = 65536;
// A listed entry costs about as much as this many bytes, and visiting each row's list as that many.
constexpr std::size_t kEntryBytes = 3;
constexpr std::size_t kListBytes = 8;

// Calls visit(row, bin) for the rows in `range` that the column stores.
template <class Visit>
void for_stored(const BinnedColumn& column, Range range, Visit visit) {
  if (column.listed) return column.list.for_rows(range, visit);
  const std::uint8_t* bins = column.bytes.data();
  for (std::size_t row = range.begin; row < range.end; ++row) visit(row, bins[row]);
}

// Whether listing a column's rows costs far less than even its least share of a byte in every row.
bool always_thin(const BinnedColumn& column, std::size_t rows) {
  return column.listed && column.list.rows.size() * kEntryBytes * kListBytes * kByteCodes <
                              rows * column.bins.size();
}

BundleMember as_member(const BinnedColumn& column, std::size_t feature) {
  return {feature, column.bins.size(), column.background_bin, {}};
}

Bundle bundle_alone(BinnedColumn& column, std::size_t feature, std::size_t rows) {
  Bundle bundle;
  bundle.members.push_back(as_member(column, feature));
  bundle.codes = column.bins.size();
  if (bundle.codes > kByteCodes) {
    bundle.storage = Storage::kWords;
    bundle.words = std::move(column.words);
  } else if (column.listed) {
    bundle.bytes.reserve(rows);
    column.list.spell_out({0, rows}, column.background_bin, bundle.bytes.data());
  } else {
    bundle.bytes = std::move(column.bytes);
  }
  return bundle;
}

// A byte bundle that is still taking columns.
class OpenBundle {
 public:
  OpenBundle(BinnedColumn& column, std::size_t feature, std::size_t rows, Context& context)
      : rows_(rows), context_(context), meanings_(column.bins.size()) {
    code_rows_ =
        count_stored(column, meanings_.size(), [](std::size_t, std::uint8_t bin) { return bin; });
    code_rows_[column.background_bin] +=
        static_cast<Row>(column.listed ? rows - column.list.rows.size() : 0);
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
    context_.for_ranges(rows_, task_rows(column), [&](Range rows, Context&) {
      for_stored(
          column, rows,
          [bins, bytes = bundle_.bytes.data(), table = recode.data()](
              std::size_t row, std::uint8_t bin) { bytes[row] = table[bytes[row] * bins + bin]; });
    });
    bundle_.members.push_back(as_member(column, feature));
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
    for (BundleMember& member : bundle_.members) {
      std::sort(member.codes.begin(), member.codes.end(),
                [](CodeBin a, CodeBin b) { return a.bin < b.bin; });
    }
    return std::move(bundle_);
  }

 private:
  struct MemberBin {
    std::size_t member;
    std::size_t bin;
  };

  std::size_t task_rows(const BinnedColumn& column) const {
    return column.listed && column.list.rows.size() < kTaskRows ? rows_ : kTaskRows;
  }

  // How many stored rows fall in each slot(row, bin).
  template <class Slot>
  std::vector<Row> count_stored(const BinnedColumn& column, std::size_t slots, Slot slot) const {
    std::vector<std::vector<Row>> parts =
        context_.map_ranges(rows_, task_rows(column), [&](Range rows) {
          std::vector<Row> counts(slots, 0);
          for_stored(column, rows,
                     [slot, count = counts.data()](std::size_t row, std::uint8_t bin) {
                       ++count[slot(row, bin)];
                     });
          return counts;
        });
    for (std::size_t part = 1; part < parts.size(); ++part) {
      std::transform(parts[0].begin(), parts[0].end(), parts[part].begin(), parts[0].begin(),
                     std::plus<>());
    }
    return std::move(parts[0]);
  }

  // Rows for each present code (major) and bin of the new column (minor).
  std::vector<Row> count_pairs(const BinnedColumn& column) const {
    const std::size_t bins = column.bins.size();
    std::vector<Row> pair_rows =
        count_stored(column, meanings_.size() * bins,
                     [bins, bytes = bundle_.bytes.data()](std::size_t row, std::uint8_t bin) {
                       return bytes[row] * bins + bin;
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
  Context& context_;
  Bundle bundle_;
  std::vector<Row> code_rows_;
  std::vector<std::vector<MemberBin>> meanings_;  // per code, the members outside their background
};

// Whether the bundle's members would cost less as lists.
bool thin(const Bundle& bundle, const std::vector<BinnedColumn>& columns, std::size_t rows) {
  std::size_t entries = 0;
  for (const BundleMember& member : bundle.members) {
    entries += columns[member.feature].listed ? columns[member.feature].list.rows.size() : rows;
  }
  return entries * kEntryBytes < rows;
}

void add_listed(std::vector<BinnedColumn>& columns, const std::vector<std::size_t>& features,
                std::vector<Bundle>& bundles) {
  for (std::size_t i = 0; i < features.size(); ++i) {
    if (i % Bundle::kListedMembers == 0) bundles.emplace_back().storage = Storage::kListed;
    BinnedColumn& column = columns[features[i]];
    bundles.back().members.push_back(as_member(column, features[i]));
    bundles.back().codes += column.bins.size();
    bundles.back().lists.push_back(std::move(column.list));
  }
}

}  // namespace

std::vector<Bundle> make_bundles(std::vector<BinnedColumn>& columns, std::size_t rows,
                                 std::size_t max_codes, Context& context) {
  std::size_t thin_bins = 0;
  for (const BinnedColumn& column : columns)
    thin_bins += always_thin(column, rows) ? column.bins.size() : 0;
  // Nothing is listed until that saves enough bytes.
  bool listing = thin_bins > kListBytes * kByteCodes;
  std::vector<std::size_t> listed;
  std::vector<std::size_t> order;
  for (std::size_t feature = 0; feature < columns.size(); ++feature) {
    if (columns[feature].bins.size() > 1)
      (listing && always_thin(columns[feature], rows) ? listed : order).push_back(feature);
  }
  // Stable, so that the one-hot columns of a variable stay together.
  std::stable_sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) {
    return columns[a].bins.size() < columns[b].bins.size();
  });

  std::vector<Bundle> bundles;
  std::vector<Bundle> thin_bundles;
  for (auto next = order.begin(); next != order.end();) {
    const std::size_t first = *next++;
    Bundle bundle;
    if (columns[first].bins.size() > max_codes / 2) {
      bundle = bundle_alone(columns[first], first, rows);
    } else {
      OpenBundle open(columns[first], first, rows, context);
      while (next != order.end() && open.try_add(columns[*next], *next, max_codes)) ++next;
      bundle = std::move(open).close();
    }
    (thin(bundle, columns, rows) ? thin_bundles : bundles).push_back(std::move(bundle));
    listing = listing || thin_bundles.size() > kListBytes;
    for (; listing && !thin_bundles.empty(); thin_bundles.pop_back()) {
      for (const BundleMember& member : thin_bundles.back().members)
        listed.push_back(member.feature);
    }
  }
  bundles.insert(bundles.begin(), std::move_iterator(thin_bundles.begin()),
                 std::move_iterator(thin_bundles.end()));
  add_listed(columns, listed, bundles);
  return bundles;
}

}  // namespace costboost
