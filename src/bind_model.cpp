// Prediction and explanation.
#include "bind_util.h"

#include "core/boost/model.h"

namespace costboost {
namespace {

std::vector<Tree> as_trees(const Rcpp::List& nodes) {
  std::vector<Tree> trees;
  for_each_tree(as_node_table(nodes), [&](const Tree& tree) { trees.push_back(tree); });
  return trees;
}

// From the list that new_query() makes. R counts rounds from one and includes the last.
Query as_query(const Rcpp::List& query) {
  const std::vector<std::size_t> rounds = query["rounds"];
  return {as_table(query["features"]),
          as_floats(query["base_margin"]),
          {rounds.at(0) - 1, rounds.at(1)},
          as_resources(query["resources"])};
}

// Not yet filled. A size beyond memory is an R error that unwinds our frames.
Rcpp::NumericVector large_vector(double count) {
  if (count > static_cast<double>(R_XLEN_T_MAX)) throw Error("The result is too large for R.");
  Rcpp::NumericVector values =
      Rcpp::unwindProtect([=] { return Rf_allocVector(REALSXP, static_cast<R_xlen_t>(count)); });
  prefer_huge_pages(values.begin(), static_cast<std::size_t>(count) * sizeof(double));
  return values;
}

}  // namespace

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
      large_vector(static_cast<double>(rows.table.rows()) * static_cast<double>(model.trees(rows)));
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
      large_vector(static_cast<double>(rows.table.rows() * model.outputs()) * width *
                   (explanation == Explanation::kInteractions ? width : 1));
  values.fill(0);
  model.explain(rows, explanation, values.begin());
  return values;
}
