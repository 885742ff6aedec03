// Conversions that the bindings share. Only the bind_* files see R.
#pragma once

#include "bind_memory.h"

#include <vector>

#include "core/base/context.h"
#include "core/data/table.h"
#include "core/decide/payoffs.h"
#include "core/model/node_table.h"

namespace costboost {

// A view of the list that as_features() makes, which keeps its memory alive.
Table as_table(const Rcpp::List& features);

// From the list that engine_resources() makes.
Resources as_resources(const Rcpp::List& resources);

class BinStore;

// From the pointer that bin_store() makes.
std::shared_ptr<BinStore> as_bin_store(SEXP handle);

// Empty for NULL.
std::vector<float> as_floats(SEXP values);

// A view of a list matrix of actions by outcomes, whose cells have one value or `rows`.
Payoffs as_payoffs(const Rcpp::List& cells, std::size_t rows);

// A view of a booster's table of nodes; valid only until R code next runs.
NodeTable as_node_table(const Rcpp::List& nodes);

// Makes columns of the table's sizes, and points it at them.
Rcpp::List allocate_nodes(NodeTable& table);

Rcpp::List wrap_trees(const std::vector<Tree>& trees);

}  // namespace costboost
