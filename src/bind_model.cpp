// Stored trees and prediction.
#include "bind_util.h"

#include <numeric>
#include <string>

#include "core/boost/model.h"

namespace costboost {
namespace {

void require(bool holds) {
  if (!holds) throw Error("The model is damaged: its table of nodes does not add up.");
}

// Throws unless the counts are those of pieces of a vector of `total` values.
void require_pieces(const Rcpp::IntegerVector& counts, R_xlen_t total) {
  require(std::all_of(counts.begin(), counts.end(), [](int count) { return count >= 0; }));
  require(std::accumulate(counts.begin(), counts.end(), R_xlen_t{0}) == total);
}

template <class Vector, class Get>
Vector node_column(const std::vector<Tree>& trees, Get get) {
  std::size_t count = 0;
  for (const Tree& tree : trees) count += tree.size();
  Vector column(Rcpp::no_init(static_cast<R_xlen_t>(count)));
  auto out = column.begin();
  for (const Tree& tree : trees) out = std::transform(tree.begin(), tree.end(), out, get);
  return column;
}

}  // namespace

Rcpp::List wrap_trees(const std::vector<Tree>& trees) {
  using Integers = Rcpp::IntegerVector;
  using Numbers = Rcpp::NumericVector;
  std::vector<int> sizes;
  std::vector<int> categories;
  for (const Tree& tree : trees) {
    sizes.push_back(static_cast<int>(tree.size()));
    for (const Node& node : tree)
      categories.insert(categories.end(), node.categories.begin(), node.categories.end());
  }
  return Rcpp::List::create(
      Rcpp::Named("tree_size") = sizes,
      Rcpp::Named("left") = node_column<Integers>(trees, std::mem_fn(&Node::left)),
      Rcpp::Named("feature") = node_column<Integers>(trees, std::mem_fn(&Node::feature)),
      Rcpp::Named("threshold") = node_column<Numbers>(trees, std::mem_fn(&Node::threshold)),
      Rcpp::Named("default_left") =
          node_column<Rcpp::LogicalVector>(trees, std::mem_fn(&Node::default_left)),
      Rcpp::Named("value") = node_column<Numbers>(trees, std::mem_fn(&Node::value)),
      Rcpp::Named("gain") = node_column<Numbers>(trees, std::mem_fn(&Node::gain)),
      Rcpp::Named("cover") = node_column<Numbers>(trees, std::mem_fn(&Node::cover)),
      Rcpp::Named("category_count") =
          node_column<Integers>(trees, [](const Node& node) { return node.categories.size(); }),
      Rcpp::Named("categories") = categories);
}

std::vector<Tree> as_trees(const Rcpp::List& nodes) {
  const Rcpp::IntegerVector sizes = nodes["tree_size"];
  const Rcpp::IntegerVector left = nodes["left"];
  const Rcpp::IntegerVector feature = nodes["feature"];
  const Rcpp::NumericVector threshold = nodes["threshold"];
  const Rcpp::LogicalVector default_left = nodes["default_left"];
  const Rcpp::NumericVector value = nodes["value"];
  const Rcpp::NumericVector gain = nodes["gain"];
  const Rcpp::NumericVector cover = nodes["cover"];
  const Rcpp::IntegerVector category_count = nodes["category_count"];
  const Rcpp::IntegerVector categories = nodes["categories"];
  for (const R_xlen_t length : {left.size(), feature.size(), threshold.size(), default_left.size(),
                                value.size(), gain.size(), cover.size(), category_count.size()}) {
    require(length == left.size());
  }
  require_pieces(sizes, left.size());
  require_pieces(category_count, categories.size());

  std::vector<Tree> trees;
  R_xlen_t i = 0;
  const int* listed = categories.begin();
  for (const int size : sizes) {
    for (Node& node : trees.emplace_back(static_cast<std::size_t>(size))) {
      node = {left[i],
              feature[i],
              threshold[i],
              {listed, listed + category_count[i]},
              default_left[i] == TRUE,
              static_cast<float>(value[i]),
              static_cast<float>(gain[i]),
              static_cast<float>(cover[i])};
      listed += category_count[i++];
    }
  }
  return trees;
}

}  // namespace costboost

// [[Rcpp::export(rng = false)]]
SEXP model_compile(const Rcpp::List& model) {
  using costboost::Model;
  return Rcpp::XPtr<Model>(new Model(costboost::as_trees(model["nodes"]), model["objective"],
                                     costboost::as_floats(model["base_score"]),
                                     Rcpp::as<std::size_t>(model["nfeatures"])));
}

// Uses rounds `first` to `last`, counted from one.
// [[Rcpp::export(rng = false)]]
std::vector<float> model_predict(SEXP compiled, const Rcpp::List& features, SEXP base_margin,
                                 std::size_t first, std::size_t last, bool transformed,
                                 const Rcpp::List& resources) {
  return Rcpp::XPtr<costboost::Model>(compiled)->predict(
      costboost::as_table(features), costboost::as_floats(base_margin), {first - 1, last},
      transformed, costboost::as_resources(resources));
}
