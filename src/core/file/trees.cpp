#include "core/file/trees.h"

#include <algorithm>
#include <cmath>

#include "core/data/threshold.h"

namespace costboost {
namespace {

using Numbers = Value::Numbers;
using Shape = TreeReader::Shape;

constexpr std::size_t kMostIndex = std::numeric_limits<std::int32_t>::max();
constexpr std::size_t kMostRepeats = 64;
constexpr const char* kNoTree = "a tree's nodes do not form a tree";
constexpr const char* kBadCategories = "a tree's categories do not add up";

[[noreturn]] void damaged(const char* fault) { throw Error(fault); }

COSTBOOST_INLINE void require(bool holds, const char* fault) {
  if (!holds) damaged(fault);
}

// A whole number in [0, end).
COSTBOOST_INLINE std::uint32_t index_below(double number, std::size_t end, const char* fault) {
  require(number >= 0 && number < static_cast<double>(std::min(end, kMostIndex)), fault);
  const auto index = static_cast<std::uint32_t>(number);
  require(index == number, fault);
  return index;
}

constexpr auto single = [](double number) -> double { return static_cast<float>(number); };

// One of a tree's arrays, empty if it is absent. It lasts until `scratch` is used again.
const Numbers& numbers(const Value& tree, const char* name, Numbers& scratch) {
  const Value& array = tree[name];
  if (const auto* plain = array.as<Numbers>()) return *plain;
  if (const auto* packed = array.as<Packed>()) {
    scratch.resize(packed->count);
    packed->unpack(scratch.data());
  } else if (array.as<std::monostate>() != nullptr) {
    scratch.clear();
  } else {
    throw Error(std::string("a tree's ") + name + " are not numbers");
  }
  return scratch;
}

const double* by_node(const Shape& shape, const char* name, Numbers& scratch) {
  const Numbers& values = numbers(*shape.tree, name, scratch);
  if (values.size() != shape.stored) {
    throw Error(std::string("a tree's ") + name + " do not fit its nodes");
  }
  return values.data();
}

// The fields that are read, or are known not to change a prediction.
void check_fields(const Value& part, std::initializer_list<std::string_view> known) {
  const auto* members = part.as<Value::Object>();
  if (members == nullptr) return;
  std::uint32_t seen = 0;
  for (const auto& member : *members) {
    const auto* found = std::find(known.begin(), known.end(), member.first);
    if (found == known.end()) {
      std::string name = member.first.substr(0, 100);
      std::replace_if(
          name.begin(), name.end(), [](char c) { return c < ' ' || c > '~'; }, '?');
      throw Unsupported("the field \"" + name + "\" of a tree, which may change what it predicts");
    }
    const std::uint32_t bit = 1U << (found - known.begin());
    require((std::exchange(seen, seen | bit) & bit) == 0, "a tree has a field twice");
  }
}

void check_tree_fields(const Value& tree, std::size_t position) {
  check_fields(tree,
               {"base_weights", "categories", "categories_nodes", "categories_segments",
                "categories_sizes", "default_left", "id", "leaf_child_counts", "leaf_weights",
                "left_children", "loss_changes", "parents", "right_children", "split_conditions",
                "split_indices", "split_type", "sum_hessian", "tree_param"});
  check_fields(tree["tree_param"], {"num_deleted", "num_feature", "num_nodes", "size_leaf_vector"});
  // xgboost places a tree by its id.
  const auto* id = tree["id"].as<double>();
  require(id == nullptr || *id == static_cast<double>(position), "the trees are out of order");
}

// The number of values in each leaf.
std::size_t leaf_size(const Value& tree) {
  const Value& settings = tree["tree_param"];
  require(settings.as<Value::Object>() != nullptr, "it has no tree_param");
  const auto* text = settings["size_leaf_vector"].as<std::string>();
  if (text == nullptr) return 1;
  require(!text->empty() && text->size() < 10 &&
              text->find_first_not_of("0123456789") == std::string::npos,
          "a count is impossible");
  return std::max<std::size_t>(1, std::stoul(*text));
}

// Leaves and splits alternate at random, so the walk keeps a list of the splits and does not
// branch.
Shape find_shape(const Value& tree, Numbers& scratch, Numbers& more_scratch) {
  const Numbers& left = numbers(tree, "left_children", scratch);
  const std::size_t stored = left.size();
  Shape shape{&tree, stored, std::vector<std::uint32_t>(stored),
              std::vector<std::uint32_t>(stored)};
  const double* right = by_node(shape, "right_children", more_scratch);
  std::vector<std::uint8_t> reached(stored);
  std::size_t nodes = 0;
  std::size_t splits = 0;
  const auto reach = [&](double number) COSTBOOST_INLINE_LAMBDA {
    const std::uint32_t place = index_below(number, stored, kNoTree);
    require(std::exchange(reached[place], 1) == 0, kNoTree);
    shape.splits[splits] = static_cast<std::uint32_t>(nodes);
    splits += static_cast<std::size_t>(left[place] != Node::kLeaf);
    shape.places[nodes++] = place;
  };
  reach(0);
  for (std::size_t k = 0; k < splits; ++k) {
    const std::uint32_t place = shape.places[shape.splits[k]];
    reach(left[place]);
    reach(right[place]);
  }
  shape.places.resize(nodes);
  shape.splits.resize(splits);
  return shape;
}

// Adds a shape for each further output of the last tree.
void add_outputs(std::vector<Shape>& shapes, std::size_t outputs, Numbers& scratch) {
  Shape shape = shapes.back();
  if ((*shape.tree)["leaf_weights"].as<std::monostate>() != nullptr) {
    throw Unsupported("multi-output trees from before xgboost 3.2, which lack gains and covers");
  }
  // Each output gets a copy of the nodes and levels, by which a short file could claim much memory.
  require(numbers(*shape.tree, "base_weights", scratch).size() == shape.stored * outputs,
          "a tree's base_weights do not fit its nodes");
  std::size_t levels = 0;
  for (const char* name : {"categories", "categories_nodes", "split_type"}) {
    levels += numbers(*shape.tree, name, scratch).size();
  }
  if (levels * outputs > kMostRepeats * (levels + shape.stored * outputs)) {
    throw Unsupported("a tree with so many outputs and levels");
  }
  shapes.back().outputs = shape.outputs = outputs;
  for (shape.output = 1; shape.output < outputs; ++shape.output) shapes.push_back(shape);
}

// lowest_rounding_to() with a memory: a model's splits share few cuts.
class Thresholds {
 public:
  explicit Thresholds(std::size_t nodes)
      : known_(std::min<std::size_t>(nodes / 16 + 1, 1 << 14), {0, lowest_rounding_to(0)}) {}

  double of(float value) {
    const auto bits = bit_cast<std::uint32_t>(value);
    Known& known = known_[std::uint64_t{bits * 2654435761U} * known_.size() >> 32];
    if (known.bits != bits) known = {bits, lowest_rounding_to(value)};
    return known.threshold;
  }

 private:
  struct Known {
    std::uint32_t bits;
    double threshold;
  };

  std::vector<Known> known_;
};

// The rows of one tree, from `first` on.
NodeTable from_node(NodeTable table, std::size_t first) {
  for (std::int32_t** column :
       {&table.left, &table.feature, &table.default_left, &table.category_count}) {
    *column += first;
  }
  for (double** column : {&table.threshold, &table.value, &table.gain, &table.cover}) {
    *column += first;
  }
  return table;
}

// Reads all splits as numeric ones.
void read_nodes(const Shape& shape, const NodeTable& out, Numbers& scratch,
                Thresholds& thresholds) {
  const auto each = [&](const char* name, const auto& store) {
    const double* values = by_node(shape, name, scratch);
    for (std::size_t i = 0; i < shape.places.size(); ++i) store(i, values[shape.places[i]]);
  };
  const std::vector<std::uint32_t>& splits = shape.splits;
  const auto each_split = [&](const char* name, auto* column, int at_leaves, const auto& convert) {
    std::fill_n(column, shape.places.size(), at_leaves);
    const double* values = by_node(shape, name, scratch);
    for (const std::uint32_t i : splits) column[i] = convert(values[shape.places[i]]);
  };

  std::fill_n(out.left, shape.places.size(), Node::kLeaf);
  for (std::size_t k = 0; k < splits.size(); ++k) out.left[splits[k]] = static_cast<int>(2 * k + 1);
  std::fill_n(out.category_count, shape.places.size(), 0);
  each_split("split_indices", out.feature, 0, [](double feature) {
    return static_cast<int>(index_below(feature, kMostIndex, "a split uses an unknown feature"));
  });
  each_split("default_left", out.default_left, 0, [](double way) { return way != 0; });
  // A tree with several outputs has the sums of their gains and covers.
  const auto share = [&](double sum) {
    return single(single(sum) / static_cast<double>(shape.outputs));
  };
  each_split("loss_changes", out.gain, 0, share);
  each("sum_hessian", [&](std::size_t i, double cover) { out.cover[i] = share(cover); });
  // A leaf's condition is its value.
  each("split_conditions", [&](std::size_t i, double value) { out.value[i] = single(value); });
  std::fill_n(out.threshold, shape.places.size(), 0);
  for (const std::uint32_t i : splits) {
    out.threshold[i] = thresholds.of(static_cast<float>(out.value[i]));
  }
  if (shape.outputs > 1) return;
  const double* weights = by_node(shape, "base_weights", scratch);
  for (const std::uint32_t i : splits) out.value[i] = single(weights[shape.places[i]]);
}

// The values of a tree with several outputs, for all its shapes. A leaf's right child is its row of
// leaf_weights, and each node has a row of base_weights.
void read_vectors(const Shape& shape, const NodeTable& out, Numbers& scratch) {
  const std::size_t size = shape.places.size();
  const auto copy_row = [&](const Numbers& rows, std::size_t row, std::size_t i) {
    for (std::size_t k = 0; k < shape.outputs; ++k) {
      out.value[k * size + i] = single(rows[row * shape.outputs + k]);
    }
  };
  const Numbers right = numbers(*shape.tree, "right_children", scratch);
  const Numbers leaves = numbers(*shape.tree, "leaf_weights", scratch);
  const Numbers& nodes = numbers(*shape.tree, "base_weights", scratch);
  for (std::size_t i = 0; i < size; ++i) {
    const std::size_t place = shape.places[i];
    if (out.left[i] != Node::kLeaf) {
      copy_row(nodes, place, i);
    } else {
      copy_row(leaves, index_below(right[place], leaves.size() / shape.outputs, kNoTree), i);
    }
  }
}

void read_categories(const Shape& shape, const NodeTable& out, Numbers& scratch,
                     std::vector<std::int32_t>& categories) {
  const Value& tree = *shape.tree;
  const Numbers nodes = numbers(tree, "categories_nodes", scratch);
  const Numbers starts = numbers(tree, "categories_segments", scratch);
  const Numbers sizes = numbers(tree, "categories_sizes", scratch);
  const Numbers levels = numbers(tree, "categories", scratch);
  require(starts.size() == nodes.size() && sizes.size() == nodes.size(), kBadCategories);
  const Numbers& types = numbers(tree, "split_type", scratch);
  if (nodes.empty() && std::all_of(types.begin(), types.end(), std::logical_not<>())) return;
  require(types.size() == shape.stored, kBadCategories);

  std::vector<std::size_t> listing(shape.stored, nodes.size());
  for (std::size_t k = 0; k < nodes.size(); ++k) {
    listing[index_below(nodes[k], shape.stored, kBadCategories)] = k;
  }
  // Splits may not share levels, by which a short file could claim any amount of memory.
  std::size_t unused = levels.size();
  for (const std::uint32_t i : shape.splits) {
    const std::size_t k = listing[shape.places[i]];
    const double type = types[shape.places[i]];
    if (type != 0 && type != 1) throw Unsupported("splits of a new split_type");
    require((k < nodes.size()) == (type == 1), kBadCategories);
    if (k == nodes.size()) continue;
    const std::size_t size = index_below(sizes[k], unused + 1, kBadCategories);
    const std::size_t start = index_below(starts[k], levels.size() - size + 1, kBadCategories);
    unused -= size;
    for (std::size_t j = start; j < start + size; ++j) {
      categories.push_back(static_cast<std::int32_t>(
          index_below(levels[j], kMostIndex, "a split lists an impossible level")));
    }
    out.category_count[i] = static_cast<std::int32_t>(size);
    // A categorical split that lists no level sends all present values left.
    out.threshold[i] = size > 0 ? 0 : kInfinity;
  }
}

// The float that stands for a threshold in a file.
float stored_threshold(double threshold) {
  constexpr double kLargest = std::numeric_limits<float>::max();
  return static_cast<float>(std::min(std::max(threshold, -kLargest), kLargest));
}

// The arrays of a tree that the table does not hold as they are.
struct Derived {
  std::vector<std::int32_t> parents, right, types, listing, starts, sizes;
  Numbers conditions;
  std::int32_t listed = 0;

  void find(const NodeTable& tree, std::size_t size) {
    // A leaf writes to the parents of the next split's children, which that split then overwrites.
    parents.assign(size + 2, static_cast<std::int32_t>(kMostIndex));
    right.resize(size);
    conditions.resize(size);
    types.assign(size, 0);
    for (auto* list : {&listing, &starts, &sizes}) list->clear();
    listed = 0;
    std::size_t child = 1;
    for (std::size_t i = 0; i < size; ++i) {
      const auto node = static_cast<std::int32_t>(i);
      const std::size_t split = tree.left[i] == Node::kLeaf ? 0 : 1;
      parents[child] = parents[child + 1] = node;
      child += 2 * split;
      right[i] = tree.left[i] + static_cast<std::int32_t>(split);
      const double choices[] = {tree.value[i], stored_threshold(tree.threshold[i])};
      conditions[i] = choices[split];
      if (tree.category_count[i] == 0) continue;
      types[i] = 1;
      listing.push_back(node);
      starts.push_back(listed);
      sizes.push_back(tree.category_count[i]);
      listed += tree.category_count[i];
    }
  }
};

void write_tree(const NodeTable& tree, std::size_t id, const Derived& derived, std::size_t features,
                Writer& writer) {
  using Width = Writer::Width;
  const auto size = static_cast<std::size_t>(tree.tree_size[id]);
  const auto key = [&](const char* name) -> Writer& {
    writer.key(name);
    return writer;
  };
  writer.begin_object();
  key("base_weights").floats(tree.value, size);
  key("categories").integers(tree.categories, derived.listed, Width::kInt32);
  key("categories_nodes").integers(derived.listing.data(), derived.listing.size(), Width::kInt32);
  key("categories_segments").integers(derived.starts.data(), derived.starts.size(), Width::kInt64);
  key("categories_sizes").integers(derived.sizes.data(), derived.sizes.size(), Width::kInt64);
  key("default_left").integers(tree.default_left, size, Width::kByte);
  key("id").integer(static_cast<std::int32_t>(id));
  key("left_children").integers(tree.left, size, Width::kInt32);
  key("loss_changes").floats(tree.gain, size);
  key("parents").integers(derived.parents.data(), size, Width::kInt32);
  key("right_children").integers(derived.right.data(), size, Width::kInt32);
  key("split_conditions").floats(derived.conditions.data(), size);
  key("split_indices").integers(tree.feature, size, Width::kInt32);
  key("split_type").integers(derived.types.data(), size, Width::kByte);
  key("sum_hessian").floats(tree.cover, size);
  key("tree_param").begin_object();
  key("num_deleted").text("0");
  key("num_feature").text(std::to_string(features));
  key("num_nodes").text(std::to_string(size));
  key("size_leaf_vector").text("1");
  writer.end_object();
  writer.end_object();
}

}  // namespace

const Value& document_trees(const Value& document) {
  const Value& booster = document["learner"]["gradient_booster"];
  // Before xgboost 3.3, dropout was a booster of its own, with the plain one inside it.
  const Value& inner = booster["gbtree"];
  return (inner.as<std::monostate>() == nullptr ? inner : booster)["model"]["trees"];
}

TreeReader::TreeReader(const Value& trees) {
  const auto* array = trees.as<Value::Array>();
  // Whether there should be any is for the caller to judge.
  if (array == nullptr) return;
  Numbers scratch;
  Numbers more_scratch;
  std::size_t position = 0;
  for (const Value& tree : *array) {
    check_tree_fields(tree, position++);
    const std::size_t outputs = leaf_size(tree);
    nodes_ += outputs * shapes_.emplace_back(find_shape(tree, scratch, more_scratch)).places.size();
    if (outputs > 1) add_outputs(shapes_, outputs, scratch);
    if (outputs != shapes_.front().outputs) {
      throw Unsupported("trees that differ in their number of outputs");
    }
  }
}

std::vector<std::int32_t> TreeReader::read(const NodeTable& table) const {
  std::vector<std::int32_t> categories;
  Numbers scratch;
  Thresholds thresholds(table.nodes);
  std::size_t first = 0;
  for (std::size_t t = 0; t < shapes_.size(); ++t) {
    const Shape& shape = shapes_[t];
    const std::size_t size = shape.places.size();
    table.tree_size[t] = static_cast<std::int32_t>(size);
    read_nodes(shape, from_node(table, first), scratch, thresholds);
    read_categories(shape, from_node(table, first), scratch, categories);
    if (shape.outputs > 1 && shape.output + 1 == shape.outputs) {
      read_vectors(shape, from_node(table, first - shape.output * size), scratch);
    }
    first += size;
  }
  return categories;
}

void write_trees(const NodeTable& table, std::size_t features, Writer& writer) {
  writer.begin_array(table.trees);
  Derived derived;
  NodeTable rest = table;
  for (std::size_t t = 0; t < table.trees; ++t) {
    const auto size = static_cast<std::size_t>(table.tree_size[t]);
    derived.find(rest, size);
    write_tree(rest, t, derived, features, writer);
    rest = from_node(rest, size);
    rest.categories += derived.listed;
  }
  writer.end_array();
}

std::vector<std::size_t> fine_splits(const NodeTable& table) {
  std::vector<std::size_t> fine;
  Thresholds thresholds(table.nodes);
  for (std::size_t i = 0; i < table.nodes; ++i) {
    const bool numeric =
        table.category_count[i] + static_cast<int>(table.left[i] == Node::kLeaf) == 0;
    const double back = thresholds.of(stored_threshold(table.threshold[i]));
    if (static_cast<int>(numeric) + static_cast<int>(back != table.threshold[i]) == 2)
      fine.push_back(i);
  }
  return fine;
}

}  // namespace costboost
