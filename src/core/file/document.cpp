#include "core/file/document.h"

namespace costboost {

const Value& Value::operator[](std::string_view key) const {
  static const Value kNull;
  if (const auto* members = as<Object>()) {
    for (const auto& [name, member] : *members) {
      if (name == key) return member;
    }
  }
  return kNull;
}

void Value::append(Value item) {
  if (auto* numbers = std::get_if<Numbers>(&held)) {
    if (const auto* number = item.as<double>()) return numbers->push_back(*number);
    Array items;
    for (const double number : *numbers) items.push_back({number});
    held = std::move(items);
  }
  std::get<Array>(held).push_back(std::move(item));
}

Value read_document(std::string_view bytes) {
  // Both start with a brace; in UBJSON the type of a key's length follows.
  const bool binary = bytes.size() > 1 && bytes[0] == '{' &&
                      std::string_view("iUIlL#").find(bytes[1]) != std::string_view::npos;
  return binary ? read_ubjson(bytes) : read_json(bytes);
}

void throw_at(std::string_view fault, std::size_t byte) {
  throw Error(std::string(fault) + " at byte " + std::to_string(byte));
}

void Output::add_piece(std::size_t least) {
  constexpr std::size_t kSmallest = std::size_t{1} << 15;
  const std::size_t capacity = std::max({least, size(), kSmallest});
  earlier_ = size();
  pieces_.push_back({Buffer<char>(capacity), earlier_});
  begin_ = end_ = pieces_.back().bytes.data();
  limit_ = begin_ + capacity;
}

void Output::copy_to(char* out) const {
  for (std::size_t i = 0; i < pieces_.size(); ++i) {
    const std::size_t end = i + 1 < pieces_.size() ? pieces_[i + 1].start : size();
    std::copy_n(pieces_[i].bytes.data(), end - pieces_[i].start, out + pieces_[i].start);
  }
}

}  // namespace costboost
