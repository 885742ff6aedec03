// The trainer, driven a few rounds at a time from R.
#include "bind_util.h"

#include <algorithm>
#include <string>

#include "core/boost/trainer.h"

namespace costboost {
namespace {

TreeParams as_tree_params(const Rcpp::List& params, TreeOrder order) {
  const auto real = [&](const char* name) { return Rcpp::as<float>(params[name]); };
  const auto whole = [&](const char* name) { return Rcpp::as<std::size_t>(params[name]); };
  TreeParams tree;
  tree.penalty = {real("reg_lambda"), real("reg_alpha"), real("min_child_weight"),
                  real("max_delta_step")};
  tree.eta = real("learning_rate") / static_cast<float>(order.parallel);
  tree.gamma = real("min_split_loss");
  tree.max_depth = whole("max_depth");
  tree.subsample = params["subsample"];
  tree.gradient_based = Rcpp::as<std::string>(params["sampling_method"]) == "gradient_based";
  tree.missing_follows_bulk = Rcpp::as<std::string>(params["default_direction"]) == "bulk";
  tree.colsample_bytree = real("colsample_bytree");
  tree.colsample_bylevel = real("colsample_bylevel");
  tree.colsample_bynode = real("colsample_bynode");
  tree.max_cat_to_onehot = whole("max_cat_to_onehot");
  tree.max_cat_threshold = whole("max_cat_threshold");
  tree.cat_penalty = as_floats(params["cat_penalty"]);
  tree.extra_trees = params["extra_trees"];
  tree.max_leaves = whole("max_leaves");
  tree.best_first = Rcpp::as<std::string>(params["grow_policy"]) == "lossguide";
  tree.monotone = Rcpp::as<std::vector<int>>(params["monotone_constraints"]);
  tree.interactions =
      Rcpp::as<std::vector<std::vector<std::size_t>>>(params["interaction_constraints"]);
  tree.feature_weights = as_floats(params["feature_weights"]);
  return tree;
}

ObjectiveSpec as_objective(const Rcpp::List& params) {
  ObjectiveSpec spec;
  spec.name = Rcpp::as<std::string>(params["objective"]);
  spec.outputs = params["outputs"];
  spec.shapes = as_floats(params["objective_shape"]);
  spec.scale_pos_weight = params["scale_pos_weight"];
  spec.distribution = Rcpp::as<std::string>(params["aft_loss_distribution"]);
  RankingParams& ranking = spec.ranking;
  ranking.draws_pairs = Rcpp::as<std::string>(params["lambdarank_pair_method"]) == "mean";
  ranking.pairs = params["lambdarank_num_pair_per_sample"];
  ranking.exponential_gain = params["ndcg_exp_gain"];
  ranking.normalises = params["lambdarank_normalization"];
  ranking.normalises_scores = params["lambdarank_score_normalization"];
  ranking.unbiased = params["lambdarank_unbiased"];
  ranking.bias_norm = params["lambdarank_bias_norm"];
  return spec;
}

BoostParams as_boost_params(const Rcpp::List& params) {
  BoostParams out;
  out.exact = Rcpp::as<std::string>(params["tree_method"]) == "exact";
  out.joint = params["joint"];
  out.max_bin = params["max_bin"];
  out.objective = as_objective(params);
  out.order = {out.objective.outputs, params["num_parallel_tree"]};
  out.earlier_trees = params["earlier_trees"];
  out.dropout = {params["rate_drop"], params["skip_drop"], params["one_drop"],
                 Rcpp::as<std::string>(params["sample_type"]) == "weighted",
                 Rcpp::as<std::string>(params["normalize_type"]) == "forest"};
  for (const int step : ReadOnly<int>(params["updates"]))
    out.updates.push_back(static_cast<Update>(step));
  if (params.containsElementNamed("given_nodes")) {
    for_each_tree(as_node_table(params["given_nodes"]),
                  [&](const Tree& tree) { out.given_trees.push_back(tree); });
  }
  out.base_score = as_floats(params["base_score"]);
  out.seed = static_cast<std::uint64_t>(Rcpp::as<int>(params["seed"]));
  return out;
}

Dataset as_dataset(const Rcpp::List& data, std::size_t outputs) {
  Dataset out{as_table(data["features"]), {}, as_floats(data["base_margin"])};
  Targets& targets = out.targets;
  targets.rows = out.table.rows();
  targets.labels = as_floats(data["label"]);
  if (targets.labels.empty()) targets.labels.resize(targets.rows);  // not every objective has any
  targets.weights = as_floats(data["weight"]);
  targets.lower = as_floats(data["label_lower_bound"]);
  targets.upper = as_floats(data["label_upper_bound"]);
  const ReadOnly<int> queries(data["qid"]);
  targets.queries.assign(queries.begin(), queries.end());
  targets.validate(outputs);
  if (!out.base_margins.empty() && out.base_margins.size() != targets.rows * outputs)
    throw Error("The data object is damaged: its base margins do not fit its rows.");
  return out;
}

Metric as_metric(const Rcpp::List& metric, const std::vector<Dataset>& datasets,
                 const BoostParams& params) {
  const std::string family = metric["family"];
  if (family != "profit") {
    return make_metric({family, as_floats(metric["shape"]), params.objective.distribution,
                        metric["by_query"], params.objective.ranking.exponential_gain,
                        metric["barren_score"]});
  }
  ProfitSpec spec{{}, metric["largest"], metric["thresholds"], params.objective.scale_pos_weight};
  for (const Rcpp::List cells : Rcpp::as<Rcpp::List>(metric["cells"])) {
    spec.payoffs.push_back(as_payoffs(cells, datasets.at(spec.payoffs.size()).table.rows()));
  }
  return make_profit_metric(spec);
}

// R counts datasets and rows from one, and has checked their range.
RowSet as_row_set(const Rcpp::List& set) {
  RowSet out{Rcpp::as<std::size_t>(set["dataset"]) - 1, {}};
  SEXP rows = set["rows"];
  if (Rf_isNull(rows) == TRUE) return out;
  const ReadOnly<int> listed(rows);
  out.rows.emplace(listed.begin(), listed.end());
  for (Row& row : *out.rows) --row;
  return out;
}

FitPlan as_plan(const Rcpp::List& plan, TreeOrder order) {
  FitPlan out{
      as_row_set(plan["training"]), {}, as_tree_params(plan["params"], order), plan["stream"]};
  for (const Rcpp::List set : Rcpp::as<Rcpp::List>(plan["evaluations"]))
    out.evaluations.push_back(as_row_set(set));
  return out;
}

// From rows-by-outputs matrices of first and second derivatives.
std::vector<Gradient> as_gradients(const Rcpp::List& derivatives, std::size_t count) {
  const ReadOnly<double> first(derivatives["grad"]);
  const ReadOnly<double> second(derivatives["hess"]);
  if (first.size() != count || second.size() != count)
    throw Error("The gradients do not fit the training rows.");
  std::vector<Gradient> gradients(count);
  std::transform(first.begin(), first.end(), second.begin(), gradients.begin(),
                 [](double g, double h) {
                   return Gradient{static_cast<float>(g), static_cast<float>(h)};
                 });
  return gradients;
}

// Rounds and trees count from one.
Rcpp::List wrap_rescalings(const std::vector<Rescaling>& rescalings) {
  std::vector<double> rounds;
  std::vector<double> trees;
  std::vector<double> scales;
  for (const Rescaling& change : rescalings) {
    rounds.push_back(static_cast<double>(change.round + 1));
    trees.push_back(static_cast<double>(change.tree + 1));
    scales.push_back(change.scale);
  }
  return Rcpp::List::create(Rcpp::Named("round") = rounds, Rcpp::Named("tree") = trees,
                            Rcpp::Named("scale") = scales);
}

using TrainerPointer = Rcpp::XPtr<Trainer>;

}  // namespace
}  // namespace costboost

// [[Rcpp::export(rng = false)]]
SEXP trainer_start(const Rcpp::List& datasets, const Rcpp::List& plans, const Rcpp::List& params,
                   const Rcpp::List& metrics, const Rcpp::List& resources) {
  using namespace costboost;
  BoostParams settings = as_boost_params(params);
  std::vector<Dataset> data;
  for (const Rcpp::List dataset : datasets)
    data.push_back(as_dataset(dataset, settings.order.outputs));
  for (const Rcpp::List metric : metrics)
    settings.metrics.push_back(as_metric(metric, data, settings));
  std::vector<FitPlan> fit_plans;
  for (const Rcpp::List plan : plans) fit_plans.push_back(as_plan(plan, settings.order));
  auto* trainer = new Trainer(std::move(data), std::move(settings), std::move(fit_plans),
                              as_resources(resources), as_bin_store(params["bins"]).get());
  return TrainerPointer(trainer);
}

// `derivatives` is empty, or holds each fit's `grad` and `hess`.
// [[Rcpp::export(rng = false)]]
std::vector<double> trainer_advance(SEXP handle, std::size_t rounds,
                                    const Rcpp::List& derivatives) {
  using namespace costboost;
  Trainer& trainer = *TrainerPointer(handle);
  std::vector<std::vector<Gradient>> supplied;
  for (const Rcpp::List pair : derivatives) {
    const Fit& fit = trainer.fits().at(supplied.size());
    supplied.push_back(as_gradients(pair, fit.size(fit.plan().training) * trainer.outputs()));
  }
  return trainer.advance(rounds, supplied);
}

// Set 0 is the margins that an objective gets, and the others are the fit's evaluation sets.
// [[Rcpp::export(rng = false)]]
std::vector<float> trainer_read(SEXP handle, std::size_t fit, std::size_t set, bool transformed) {
  using namespace costboost;
  Trainer& trainer = *TrainerPointer(handle);
  return set == 0 ? trainer.read_round_start(fit - 1) : trainer.read(fit - 1, set - 1, transformed);
}

// [[Rcpp::export(rng = false)]]
Rcpp::List trainer_trees(SEXP handle, std::size_t fit) {
  using namespace costboost;
  const Fit& chosen = TrainerPointer(handle)->fits().at(fit - 1);
  return Rcpp::List::create(Rcpp::Named("base_score") = chosen.base_score(),
                            Rcpp::Named("nodes") = wrap_trees(chosen.trees()),
                            Rcpp::Named("rescalings") = wrap_rescalings(chosen.rescalings()));
}

// [[Rcpp::export(rng = false)]]
void trainer_set_params(SEXP handle, std::size_t fit, const Rcpp::List& params) {
  using namespace costboost;
  Trainer& trainer = *TrainerPointer(handle);
  trainer.set_tree_params(fit - 1, as_tree_params(params, trainer.params().order));
}

// [[Rcpp::export(rng = false)]]
void trainer_retire(SEXP handle, std::size_t fit) {
  costboost::TrainerPointer(handle)->retire(fit - 1);
}

// R's collector cannot see how much memory a trainer holds, so it is not left to the collector.
// [[Rcpp::export(rng = false)]]
void trainer_free(SEXP handle) { costboost::TrainerPointer(handle).release(); }
