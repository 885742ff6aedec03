// What the targets do with trees. Only Error is a fair way to refuse an input.
#pragma once

#include "../cpp/owned_table.h"

#include <cstdlib>

namespace costboost {

// Valid trees must come back from JSON as they do from UBJSON, and then be written alike.
inline void check_round_trip(OwnedTable table, std::size_t features) {
  const auto bytes = [&](auto& format, OwnedTable trees) {
    return written(format, [&](Writer& writer) { write_trees(trees.view(), features, writer); });
  };
  fine_splits(table.view());
  const OwnedTable by_json(read_json(bytes(json_writer, table)));
  const OwnedTable by_ubjson(read_ubjson(bytes(ubjson_writer, table)));
  const bool kept = by_json.left == table.left && by_json.value == table.value &&
                    by_json.cover == table.cover && by_json.threshold == by_ubjson.threshold;
  if (!kept || bytes(json_writer, by_json) != bytes(json_writer, by_ubjson)) std::abort();
}

inline int fuzz_file(Value (&read)(std::string_view), const std::uint8_t* data, std::size_t size) {
  constexpr std::size_t kFeatures = 1000;
  OwnedTable table;
  try {
    table = OwnedTable(document_trees(read({reinterpret_cast<const char*>(data), size})));
    for_each_tree(table.view(), [](const Tree& tree) { validate(tree, kFeatures); });
  } catch (const Error&) {
    return 0;
  }
  check_round_trip(table, kFeatures);
  return 0;
}

}  // namespace costboost
