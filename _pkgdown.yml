template:
  bootstrap: 5

reference:
  - title: Train for decisions
    desc: From data and payoffs to actions, with an honest figure for the gain.
    contents: [costboost, predict.costboost, summary.costboost, autoplot.costboost, budget]
  - title: Learn from an experiment
    contents: [costboost-experiments, autoplot.costboost_experiment]
  - title: Judge, explain and hand over a rule
    contents:
      - compare_rules
      - backtest
      - profit_sensitivity
      - budget_curve
      - autoplot.costboost_backtest
      - decision_reasons
      - decision_sql
      - profit_report
      - costboost-plots
  - title: Decide with any classifier
    desc: State what each action earns, and act on probabilities.
    contents: [payoff, bayes_threshold, decide, profit, profit_curve, autoplot.costboost_curve, autoplot.costboost_payoff]
  - title: Check and correct probabilities
    contents: [reliability_plot, calibrate, adjust_base_rate]
  - title: Train as in xgboost
    contents:
      - xgboost
      - predict.costboost_xgboost
      - xgb.train
      - predict.costboost_booster
      - xgb.params
      - xgb.Callback
      - xgboost-differences
  - title: Prepare data
    contents: [xgb.DMatrix, xgb.QuantileDMatrix, getinfo, xgb.slice.DMatrix]
  - title: Cross-validate and tune
    contents: [xgb.cv, cv_threshold, cv_grid, profit_metric, autoplot.costboost_cv, autoplot.costboost_grid]
  - title: Explain a model
    contents:
      - xgb.importance
      - xgb.ggplot.importance
      - xgb.ggplot.shap.summary
      - xgb.plot.tree
      - xgb.plot.multi.trees
      - xgb.ggplot.deepness
      - xgb.model.dt.tree
      - xgb.dump
      - xgb.create.features
  - title: Store a model
    contents: [xgb.save, costboost-file-layout, as_xgboost, xgb.attr]
  - title: Work in tidymodels, mlr3 or caret
    contents:
      - fit_boost_tree
      - profit_metric_set
      - mlr_learners_costboost
      - caret_model
      - costboost-tidiers
      - costboost-shapviz
      - costboost-explainers
  - title: Threads, clusters and limits
    contents: [costboost-package, costboost-parallel, costboost-limits, xgb.set.config]
  - title: Example data
    contents: [retail, credit, schools, passengers]
