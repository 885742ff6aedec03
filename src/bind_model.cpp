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

// From the list that new_query() makes. R counts rounds from one and includes the last.
Query as_query(const Rcpp::List& query) {
  const std::vector<std::size_t> rounds = query["rounds"];
  return {as_table(query["features"]),
          as_floats(query["base_margin"]),
          {rounds.at(0) - 1, rounds.at(1)},
          as_resources(query["resources"])};
}

// Through R, so that a size beyond memory is an R error that unwinds our frames.
Rcpp::NumericVector zeros(double count) { return Rcpp::Function("numeric", R_BaseEnv)(count); }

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
  return Rcpp::XPtr<Model>(new Model(costboost::as_trees(model["nodes"]),
                                     Rcpp::as<unsigned int>(model["parallel"]), model["objective"],
                                     costboost::as_floats(model["base_score"]),
                                     Rcpp::as<std::size_t>(model["nfeatures"])));
}

// [[Rcpp::export(rng = false)]]
std::vector<float> model_predict(SEXP compiled, const Rcpp::List& query, bool transformed) {
  return Rcpp::XPtr<costboost::Model>(compiled)->predict(costboost::as_query(query), transformed);
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector model_leaves(SEXP compiled, const Rcpp::List& query) {
  using namespace costboost;
  const Model& model = *Rcpp::XPtr<Model>(compiled);
  const Query rows = as_query(query);
  Rcpp::NumericVector leaves =
      zeros(static_cast<double>(rows.table.rows()) * static_cast<double>(model.trees(rows)));
  model.find_leaves(rows, leaves.begin());
  return leaves;
}

// `kind` counts from zero in the order of Explanation.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector model_explain(SEXP compiled, const Rcpp::List& query, int kind) {
  using namespace costboost;
  const Model& model = *Rcpp::XPtr<Model>(compiled);
  const Query rows = as_query(query);
  const auto explanation = static_cast<Explanation>(kind);
  const double width = static_cast<double>(rows.table.columns()) + 1;
  Rcpp::NumericVector values =
      zeros(static_cast<double>(rows.table.rows() * model.outputs()) * width *
            (explanation == Explanation::kInteractions ? width : 1));
  model.explain(rows, explanation, values.begin());
  return values;
}
