// The part of UBJSON that xgboost reads and writes: big-endian, with counts ahead of arrays.
#include "core/file/document.h"

namespace costboost {
namespace {

// To or from the file's byte order.
template <class T>
T big_endian(T value) {
  if constexpr (!kLittleEndian || sizeof(T) == 1) {
    return value;
  } else if constexpr (sizeof(T) == 2) {
    return bit_cast<T>(__builtin_bswap16(bit_cast<std::uint16_t>(value)));
  } else if constexpr (sizeof(T) == 4) {
    return bit_cast<T>(__builtin_bswap32(bit_cast<std::uint32_t>(value)));
  } else {
    return bit_cast<T>(__builtin_bswap64(bit_cast<std::uint64_t>(value)));
  }
}

// Calls visit(a zero of the type that `marker` stands for), if it stands for a number.
template <class Visit>
void with_number_type(char marker, const Visit& visit) {
  if (marker == 'i') visit(std::int8_t{});
  if (marker == 'U') visit(std::uint8_t{});
  if (marker == 'I') visit(std::int16_t{});
  if (marker == 'l') visit(std::int32_t{});
  if (marker == 'L') visit(std::int64_t{});
  if (marker == 'd') visit(float{});
  if (marker == 'D') visit(double{});
}

class UbjsonReader {
 public:
  explicit UbjsonReader(std::string_view bytes) : bytes_(bytes) {}

  Value value(std::size_t depth) {
    const char type = marker();
    if ((type == '{' || type == '[') && depth == kMostNesting) {
      throw_at("it is nested too deeply", at_);
    }
    switch (type) {
      case '{':
        return object(depth + 1);
      case '[':
        return skip('$') ? typed_array() : array(depth + 1);
      case 'S':
        return {text()};
      case 'T':
      case 'F':
        return {type == 'T'};
      case 'Z':
        return {};
      default:
        return {number(type)};
    }
  }

 private:
  [[noreturn]] void too_short() const {
    throw_at("it ends early or has an impossible length", at_);
  }

  const char* take(std::size_t size) {
    if (size > bytes_.size() - at_) too_short();
    return bytes_.data() + std::exchange(at_, at_ + size);
  }

  char marker() { return *take(1); }

  bool skip(char wanted) {
    const bool found = at_ < bytes_.size() && bytes_[at_] == wanted;
    if (found) ++at_;
    return found;
  }

  Packed packed(char type, std::size_t items) {
    std::size_t size = 0;
    with_number_type(type, [&](auto zero) { size = sizeof(zero); });
    if (size == 0) throw_at("it has a value of unknown type", at_);
    return {take(items * size), items, type};
  }

  double number(char type) {
    double found = 0;
    packed(type, 1).unpack(&found);
    return found;
  }

  // Whatever is counted takes at least a byte.
  std::size_t count() {
    const double found = number(marker());
    if (!(found >= 0 && found <= static_cast<double>(bytes_.size() - at_))) too_short();
    return static_cast<std::size_t>(found);
  }

  std::string text() {
    const std::size_t size = count();
    return {take(size), size};
  }

  // Items are read before there is room for them, so a false count cannot claim memory.
  template <class Read>
  void items(char closer, const Read& read) {
    if (skip('#')) {
      for (std::size_t left = count(); left > 0; --left) read();
    } else {
      while (!skip(closer)) read();
    }
  }

  Value object(std::size_t depth) {
    const auto first = static_cast<std::ptrdiff_t>(members_.size());
    items('}', [&] {
      std::string key = text();
      Value member = value(depth);
      members_.emplace_back(std::move(key), std::move(member));
    });
    Value found{Value::Object(std::make_move_iterator(members_.begin() + first),
                              std::make_move_iterator(members_.end()))};
    members_.erase(members_.begin() + first, members_.end());
    return found;
  }

  Value array(std::size_t depth) {
    Value found{Value::Numbers()};
    items(']', [&] { found.append(value(depth)); });
    return found;
  }

  Value typed_array() {
    const char type = marker();
    if (!skip('#')) throw_at("an array has no count", at_);
    return {packed(type, count())};
  }

  std::string_view bytes_;
  std::size_t at_ = 0;
  // The members of the open objects wait here, so that each object is allocated once.
  Value::Object members_;
};

class UbjsonWriter final : public Writer {
 public:
  explicit UbjsonWriter(Output& output) : output_(output) {}

  void begin_object() override { output_.put("{"); }
  void key(std::string_view name) override { counted("L", name); }
  void end_object() override { output_.put("}"); }
  void begin_array(std::size_t count) override { put<std::int64_t>("[#L", &count, 1); }
  void end_array() override {}
  void null() override { output_.put("Z"); }
  void flag(bool value) override { output_.put(value ? "T" : "F"); }
  void integer(std::int64_t value) override {
    const bool small = value == static_cast<std::int32_t>(value);
    small ? put<std::int32_t>("l", &value, 1) : put<std::int64_t>("L", &value, 1);
  }
  void text(std::string_view value) override { counted("SL", value); }

  void integers(const std::int32_t* values, std::size_t count, Width width) override {
    if (width == Width::kByte) typed_array<std::uint8_t>("[$U#L", values, count);
    if (width == Width::kInt32) typed_array<std::int32_t>("[$l#L", values, count);
    if (width == Width::kInt64) typed_array<std::int64_t>("[$L#L", values, count);
  }

  void floats(const double* values, std::size_t count) override {
    typed_array<float>("[$d#L", values, count);
  }

 private:
  template <class Stored, class T>
  void put(std::string_view markers, const T* values, std::size_t count) {
    char* out = output_.room(markers.size() + count * sizeof(Stored));
    out = std::copy(markers.begin(), markers.end(), out);
    for (std::size_t i = 0; i < count; ++i, out += sizeof(Stored)) {
      const Stored stored = big_endian(static_cast<Stored>(values[i]));
      std::memcpy(out, &stored, sizeof(Stored));
    }
    output_.keep(out);
  }

  template <class Stored, class T>
  void typed_array(std::string_view markers, const T* values, std::size_t count) {
    put<std::int64_t>(markers, &count, 1);
    put<Stored>("", values, count);
  }

  void counted(std::string_view markers, std::string_view bytes) {
    typed_array<char>(markers, bytes.data(), bytes.size());
  }

  Output& output_;
};

}  // namespace

void Packed::unpack(double* out) const {
  with_number_type(type, [out, from = bytes, size = count](auto stored) {
    for (std::size_t i = 0; i < size; ++i) {
      std::memcpy(&stored, from + i * sizeof(stored), sizeof(stored));
      out[i] = static_cast<double>(big_endian(stored));
    }
  });
}

Value read_ubjson(std::string_view bytes) { return UbjsonReader(bytes).value(0); }

std::unique_ptr<Writer> ubjson_writer(Output& output) {
  return std::make_unique<UbjsonWriter>(output);
}

}  // namespace costboost
