// A table of nodes with its storage, which in the package is R's.
#pragma once

#include "core/file/trees.h"

namespace costboost {

struct OwnedTable {
  std::vector<std::int32_t> tree_size, left, feature, default_left, category_count, categories;
  std::vector<double> threshold, value, gain, cover;

  OwnedTable() = default;
  explicit OwnedTable(const Value& trees) {
    const TreeReader reader(trees);
    tree_size.resize(reader.trees());
    for (auto* column : {&left, &feature, &default_left, &category_count}) {
      column->resize(reader.nodes());
    }
    for (auto* column : {&threshold, &value, &gain, &cover}) column->resize(reader.nodes());
    categories = reader.read(view());
  }

  NodeTable view() {
    return {tree_size.size(), tree_size.data(), left.size(),           left.data(),
            feature.data(),   threshold.data(), default_left.data(),   value.data(),
            gain.data(),      cover.data(),     category_count.data(), categories.size(),
            categories.data()};
  }
};

// The bytes that write(writer) makes in one format.
template <class Write>
std::string written(std::unique_ptr<Writer> (&format)(Output&), const Write& write) {
  Output output;
  write(*format(output));
  std::string bytes(output.size(), '\0');
  output.copy_to(bytes.data());
  return bytes;
}

}  // namespace costboost
