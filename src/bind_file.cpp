// Model files, and the check of a stored model.
//
// In R a document is made of named lists, plain lists, NULL, and single strings, whole numbers
// and flags. Reading gives doubles for numbers, and a vector of them for an array of nothing else.
#include "bind_util.h"

#include <cmath>

#include "core/boost/model.h"
#include "core/file/trees.h"

namespace costboost {
namespace {

Rcpp::List read_nodes(const Value& trees) {
  const TreeReader reader(trees);
  NodeTable table;
  table.trees = reader.trees();
  table.nodes = reader.nodes();
  Rcpp::List nodes = allocate_nodes(table);
  nodes["categories"] = reader.read(table);
  return nodes;
}

// Turns a document into R's values, with `substitute` in the place of `replaced`. It owns no
// memory and throws nothing, so R's errors may jump over it.
struct Wrapper {
  const Value* replaced = nullptr;
  SEXP substitute = R_NilValue;

  static SEXP chars(const std::string& text) {
    return Rf_mkCharLenCE(text.data(), static_cast<int>(text.size()), CE_UTF8);
  }

  template <class Store>
  static SEXP make(int type, std::size_t size, const Store& store) {
    SEXP made = PROTECT(Rf_allocVector(type, static_cast<R_xlen_t>(size)));
    for (R_xlen_t i = 0; i < static_cast<R_xlen_t>(size); ++i) store(made, i);
    UNPROTECT(1);
    return made;
  }

  SEXP object(const Value::Object& members) const {
    SEXP list = PROTECT(make(VECSXP, members.size(), [&](SEXP made, R_xlen_t i) {
      SET_VECTOR_ELT(made, i, wrap(members[i].second));
    }));
    SEXP names = PROTECT(make(STRSXP, members.size(), [&](SEXP made, R_xlen_t i) {
      SET_STRING_ELT(made, i, chars(members[i].first));
    }));
    Rf_setAttrib(list, R_NamesSymbol, names);
    UNPROTECT(2);
    return list;
  }

  SEXP wrap(const Value& value) const {
    if (&value == replaced) return substitute;
    if (const auto* flag = value.as<bool>()) return Rf_ScalarLogical(*flag ? 1 : 0);
    if (const auto* number = value.as<double>()) return Rf_ScalarReal(*number);
    if (const auto* text = value.as<std::string>()) return Rf_ScalarString(chars(*text));
    if (const auto* members = value.as<Value::Object>()) return object(*members);
    if (const auto* items = value.as<Value::Array>()) {
      return make(VECSXP, items->size(),
                  [&](SEXP made, R_xlen_t i) { SET_VECTOR_ELT(made, i, wrap((*items)[i])); });
    }
    if (const auto* numbers = value.as<Value::Numbers>()) {
      return make(REALSXP, numbers->size(), [&](SEXP made, R_xlen_t i) {
        REAL(made)[i] = (*numbers)[i];
      });
    }
    const auto* packed = value.as<Packed>();
    if (packed == nullptr) return R_NilValue;
    SEXP made = Rf_allocVector(REALSXP, static_cast<R_xlen_t>(packed->count));
    packed->unpack(REAL(made));
    return made;
  }
};

// An element of a lazily made vector may have no other owner.
std::string utf8(SEXP element) {
  const Rcpp::Shield<SEXP> chars(element);
  const char* text = CHAR(chars);
  if (Rf_getCharCE(chars) == CE_BYTES) return text;
  Rcpp::unwindProtect([&] {
    text = Rf_translateCharUTF8(chars);
    return R_NilValue;
  });
  return text;
}

bool is_whole(SEXP value) {
  if (TYPEOF(value) != REALSXP || Rf_xlength(value) != 1) return false;
  const double number = REAL_ELT(value, 0);
  return std::abs(number) < 0x1p53 && number == std::trunc(number);
}

void write_value(SEXP value, std::size_t depth, Writer& writer);

void write_list(SEXP list, std::size_t depth, Writer& writer) {
  if (depth > kMostNesting) throw Error("The model is nested too deeply for a file.");
  SEXP names = Rf_getAttrib(list, R_NamesSymbol);
  const bool named = names != R_NilValue;
  named ? writer.begin_object() : writer.begin_array(static_cast<std::size_t>(Rf_xlength(list)));
  for (R_xlen_t i = 0; i < Rf_xlength(list); ++i) {
    if (named) writer.key(utf8(STRING_ELT(names, i)));
    write_value(VECTOR_ELT(list, i), depth, writer);
  }
  named ? writer.end_object() : writer.end_array();
}

void write_value(SEXP value, std::size_t depth, Writer& writer) {
  const int type = TYPEOF(value);
  if (Rf_inherits(value, "costboost_trees") == TRUE) {
    const Rcpp::List model(value);
    write_trees(as_node_table(model["nodes"]), Rcpp::as<std::size_t>(model["nfeatures"]), writer);
  } else if (type == VECSXP) {
    write_list(value, depth + 1, writer);
  } else if (type == NILSXP) {
    writer.null();
  } else if (is_whole(value)) {
    writer.integer(static_cast<std::int64_t>(REAL_ELT(value, 0)));
  } else if (Rf_xlength(value) != 1 || (type != STRSXP && type != INTSXP && type != LGLSXP)) {
    throw Error("The model is damaged: it has a value that a file cannot hold.");
  } else if (type == STRSXP) {
    STRING_ELT(value, 0) == NA_STRING ? writer.null() : writer.text(utf8(STRING_ELT(value, 0)));
  } else {
    const int whole = Rf_asInteger(value);
    if (whole == NA_INTEGER) return writer.null();
    type == LGLSXP ? writer.flag(whole != 0) : writer.integer(whole);
  }
}

}  // namespace
}  // namespace costboost

// Throws where model_compile() would, at a fraction of its cost.
// [[Rcpp::export(rng = false)]]
void model_check(const Rcpp::List& model) {
  using namespace costboost;
  const auto features = Rcpp::as<std::size_t>(model["nfeatures"]);
  // Without trees, this checks the base score against the objective.
  const Model bare({}, 1, model["objective"], as_floats(model["base_score"]), features);
  for_each_tree(as_node_table(model["nodes"]), [&](const Tree& tree) { validate(tree, features); });
}

// JSON or UBJSON. A model's array of trees comes as a table of nodes.
// [[Rcpp::export(rng = false)]]
SEXP document_read(SEXP raw) {
  using namespace costboost;
  const ReadOnly<Rbyte> bytes(raw);
  const Value document = read_document({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
  const Value& trees = document_trees(document);
  const bool found = trees.as<std::monostate>() == nullptr;
  const Rcpp::List nodes = found ? read_nodes(trees) : Rcpp::List();
  return Rcpp::unwindProtect([&] {
    return Wrapper{found ? &trees : nullptr, nodes}.wrap(document);
  });
}

// A checked model of class costboost_trees stands for its array of trees.
// [[Rcpp::export(rng = false)]]
SEXP document_write(SEXP document, bool json) {
  using namespace costboost;
  Output output;
  write_value(document, 0, *(json ? json_writer(output) : ubjson_writer(output)));
  SEXP bytes = Rcpp::unwindProtect(
      [&] { return Rf_allocVector(RAWSXP, static_cast<R_xlen_t>(output.size())); });
  output.copy_to(reinterpret_cast<char*>(RAW(bytes)));
  return bytes;
}

// The nodes, counted from 0, whose thresholds no float stands for.
// [[Rcpp::export(rng = false)]]
std::vector<int> fine_nodes(const Rcpp::List& nodes) {
  const std::vector<std::size_t> fine = costboost::fine_splits(costboost::as_node_table(nodes));
  return {fine.begin(), fine.end()};
}
