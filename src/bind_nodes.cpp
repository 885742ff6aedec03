// The table of nodes in which a booster keeps its trees.
#include "bind_util.h"

#include <string>

namespace costboost {
namespace {

// Calls visit(name, R's type, the table's pointer, the table's length) for each column.
template <class Visit>
void for_columns(NodeTable& table, const Visit& visit) {
  visit("tree_size", INTSXP, table.tree_size, table.trees);
  visit("left", INTSXP, table.left, table.nodes);
  visit("feature", INTSXP, table.feature, table.nodes);
  visit("threshold", REALSXP, table.threshold, table.nodes);
  visit("default_left", LGLSXP, table.default_left, table.nodes);
  visit("value", REALSXP, table.value, table.nodes);
  visit("gain", REALSXP, table.gain, table.nodes);
  visit("cover", REALSXP, table.cover, table.nodes);
  visit("category_count", INTSXP, table.category_count, table.nodes);
  visit("categories", INTSXP, table.categories, table.listed);
}

// The table's pointers are not const, but only columns fresh from allocate_nodes() are written to.
template <class T>
void point_at(SEXP column, T*& data) {
  data = static_cast<T*>(const_cast<void*>(current_memory(column)));
}

}  // namespace

NodeTable as_node_table(const Rcpp::List& nodes) {
  const auto column = [&](const char* name) -> SEXP {
    return nodes.containsElementNamed(name) ? static_cast<SEXP>(nodes[name]) : R_NilValue;
  };
  const auto size = [&](const char* name) {
    return static_cast<std::size_t>(Rf_xlength(column(name)));
  };
  NodeTable table;
  table.trees = size("tree_size");
  table.nodes = size("left");
  table.listed = size("categories");
  for_columns(table, [&](const char* name, int type, auto*& data, std::size_t length) {
    if (TYPEOF(column(name)) != type || size(name) != length) {
      throw Error(std::string("The model is damaged: its table of nodes does not add up at `") +
                  name + "`.");
    }
    point_at(column(name), data);
  });
  return table;
}

Rcpp::List allocate_nodes(NodeTable& table) {
  Rcpp::List nodes;
  for_columns(table, [&](const char* name, int type, auto*& data, std::size_t length) {
    const Rcpp::RObject column =
        Rcpp::unwindProtect([&] { return Rf_allocVector(type, static_cast<R_xlen_t>(length)); });
    nodes.push_back(column, name);
    point_at(column, data);
  });
  return nodes;
}

Rcpp::List wrap_trees(const std::vector<Tree>& trees) {
  NodeTable table = sized_for(trees);
  const Rcpp::List nodes = allocate_nodes(table);
  store_trees(trees, table);
  return nodes;
}

}  // namespace costboost
