// What a JSON or UBJSON file holds, and how to read and write one. Input is not trusted: a reader
// throws an Error that gives the fault and its place, and its memory follows the input's size.
#pragma once

#include "core/base/buffer.h"

#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace costboost {

// xgboost's documents nest eight deep. Ours inside them, with a payoff in a fit, some 30.
constexpr std::size_t kMostNesting = 64;

// An array of one UBJSON number type, left where it lies in the input.
struct Packed {
  const char* bytes;
  std::size_t count;
  char type;

  void unpack(double* out) const;
};

struct Value {
  using Numbers = std::vector<double>;
  using Array = std::vector<Value>;
  using Object = std::vector<std::pair<std::string, Value>>;

  // An array of nothing but numbers is Numbers or Packed, which spend less on each.
  std::variant<std::monostate, bool, double, std::string, Numbers, Packed, Array, Object> held;

  template <class T>
  const T* as() const {
    return std::get_if<T>(&held);
  }

  // An object's member; null if there is none.
  const Value& operator[](std::string_view key) const;

  // Adds to an array, which starts as an empty Numbers.
  void append(Value item);
};

Value read_json(std::string_view bytes);
// The result points into `bytes`.
Value read_ubjson(std::string_view bytes);
// Whichever of the two the bytes are.
Value read_document(std::string_view bytes);

[[noreturn]] void throw_at(std::string_view fault, std::size_t byte);

// Bytes in pieces, so that growing copies nothing.
class Output {
 public:
  // Room for up to `most` more bytes, of which keep() then keeps those before `end`.
  char* room(std::size_t most) {
    if (most > static_cast<std::size_t>(limit_ - end_)) add_piece(most);
    return end_;
  }
  void keep(char* end) { end_ = end; }
  void put(std::string_view bytes) {
    keep(std::copy(bytes.begin(), bytes.end(), room(bytes.size())));
  }

  std::size_t size() const { return earlier_ + static_cast<std::size_t>(end_ - begin_); }
  void copy_to(char* out) const;

 private:
  struct Piece {
    Buffer<char> bytes;
    std::size_t start;
  };

  void add_piece(std::size_t least);

  std::vector<Piece> pieces_;
  std::size_t earlier_ = 0;
  char* begin_ = nullptr;
  char* end_ = nullptr;
  char* limit_ = nullptr;
};

// Takes a document's parts in order.
class Writer {
 public:
  // xgboost reads each array of integers in one width only.
  enum class Width { kByte, kInt32, kInt64 };

  virtual ~Writer() = default;

  virtual void begin_object() = 0;
  virtual void key(std::string_view name) = 0;
  virtual void end_object() = 0;
  virtual void begin_array(std::size_t count) = 0;
  virtual void end_array() = 0;
  virtual void null() = 0;
  virtual void flag(bool value) = 0;
  virtual void integer(std::int64_t value) = 0;
  virtual void text(std::string_view value) = 0;
  virtual void integers(const std::int32_t* values, std::size_t count, Width width) = 0;
  // Rounded to single precision.
  virtual void floats(const double* values, std::size_t count) = 0;
};

std::unique_ptr<Writer> json_writer(Output& output);
std::unique_ptr<Writer> ubjson_writer(Output& output);

}  // namespace costboost
