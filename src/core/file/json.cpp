// JSON through RapidJSON, with the NaN and Infinity that xgboost writes.
#include "core/file/document.h"

#include <rapidjson/encodedstream.h>
#include <rapidjson/error/en.h>
#include <rapidjson/memorystream.h>
#include <rapidjson/reader.h>
#include <rapidjson/writer.h>

#include <array>
#include <cctype>
#include <charconv>
#include <cmath>

namespace costboost {
namespace {

// RapidJSON does not look at what its allocator returns.
struct ThrowingAllocator : rapidjson::CrtAllocator {
  void* Realloc(void* old, std::size_t old_size, std::size_t size) {
    void* grown = CrtAllocator::Realloc(old, old_size, size);
    if (grown == nullptr && size > 0) throw std::bad_alloc();
    return grown;
  }
};

using Utf8 = rapidjson::UTF8<>;

// Makes a Value from the parser's events. It stops the parser only for depth.
class Builder {
 public:
  Value result;

  bool Null() { return add({}); }
  bool Bool(bool value) { return add({value}); }
  bool Int(int value) { return Double(value); }
  bool Uint(unsigned value) { return Double(value); }
  bool Int64(std::int64_t value) { return Double(static_cast<double>(value)); }
  bool Uint64(std::uint64_t value) { return Double(static_cast<double>(value)); }
  bool Double(double value) {
    if (!only_numbers_) return add({value});
    numbers_.push_back(value);
    return true;
  }
  bool String(const char* text, std::size_t size, bool) { return add({std::string(text, size)}); }
  bool RawNumber(const char* text, std::size_t size, bool copy) { return String(text, size, copy); }
  bool Key(const char* text, std::size_t size, bool) {
    std::get<Value::Object>(open_.back().held).emplace_back(std::string(text, size), Value());
    return true;
  }
  bool StartObject() { return open({Value::Object()}, false); }
  bool StartArray() { return open({Value::Numbers()}, true); }
  bool EndObject(std::size_t) { return close(); }
  bool EndArray(std::size_t) { return close(); }

 private:
  void move_numbers() {
    if (std::exchange(only_numbers_, false)) open_.back().held = numbers_;
    numbers_.clear();
  }

  bool add(Value value) {
    move_numbers();
    if (open_.empty()) {
      result = std::move(value);
    } else if (auto* members = std::get_if<Value::Object>(&open_.back().held)) {
      members->back().second = std::move(value);
    } else {
      open_.back().append(std::move(value));
    }
    return true;
  }

  bool open(Value container, bool array) {
    move_numbers();
    open_.push_back(std::move(container));
    only_numbers_ = array;
    return open_.size() <= kMostNesting;
  }

  bool close() {
    move_numbers();
    Value container = std::move(open_.back());
    open_.pop_back();
    return add(std::move(container));
  }

  std::vector<Value> open_;
  // The numbers of the innermost array wait here, so that it is allocated once.
  Value::Numbers numbers_;
  bool only_numbers_ = false;
};

// As in "-1.17549435E-38".
constexpr std::size_t kLongestNumber = 15;

char* put_integer(std::int32_t value, char* out) {
  return std::to_chars(out, out + kLongestNumber, value).ptr;
}

// Nine digits always give the float back. std::to_chars for floats is missing from the compilers of
// R 4.2 on Windows and macOS, and snprintf is ten times slower. The exponent is always written:
// xgboost takes a number without one for an integer, and refuses it among floats.
char* put_float(float value, char* out) {
  const auto word = [&](std::string_view text) { return std::copy(text.begin(), text.end(), out); };
  if (std::isnan(value)) return word("NaN");
  if (std::signbit(value)) *out++ = '-';
  if (std::isinf(value)) return word("Infinity");
  if (value == 0) return word("0E0");

  constexpr int kLowest = -46;
  static const auto kScales = [] {
    std::array<double, 86> scales{};
    int exponent = kLowest;
    for (double& scale : scales) scale = std::pow(10.0, 8 - exponent++);
    return scales;
  }();
  const double size = std::abs(value);
  // From the binary exponent, with log10(2) as 1233 / 4096; this may be one too low.
  const int binary = static_cast<int>(bit_cast<std::uint64_t>(size) >> 52) - 1023;
  auto place = static_cast<std::size_t>((binary * 1233 - kLowest * 4096) / 4096);
  if (size * kScales[place] >= 999999999.5) ++place;
  const auto digits = static_cast<std::int32_t>((size * kScales[place] * 2 + 1) / 2);

  char* end = put_integer(digits, out + 1);
  out[0] = std::exchange(out[1], '.');
  while (end[-1] == '0') --end;
  if (end[-1] == '.') --end;
  *end++ = 'E';
  return put_integer(static_cast<int>(place) + kLowest, end);
}

class JsonWriter final : public Writer {
 public:
  explicit JsonWriter(Output& output) : stream_{output}, writer_(stream_) {}

  void begin_object() override { writer_.StartObject(); }
  void key(std::string_view name) override { text(name); }
  void end_object() override { writer_.EndObject(); }
  void begin_array(std::size_t) override { writer_.StartArray(); }
  void end_array() override { writer_.EndArray(); }
  void null() override { writer_.Null(); }
  void flag(bool value) override { writer_.Bool(value); }
  void integer(std::int64_t value) override { writer_.Int64(value); }
  void text(std::string_view value) override {
    writer_.String(value.data(), static_cast<rapidjson::SizeType>(value.size()));
  }
  void integers(const std::int32_t* values, std::size_t count, Width) override {
    numbers(count, [&](std::size_t i, char* out) { return put_integer(values[i], out); });
  }
  void floats(const double* values, std::size_t count) override {
    numbers(count, [&](std::size_t i, char* out) {
      return put_float(static_cast<float>(values[i]), out);
    });
  }

 private:
  struct Stream {
    using Ch = char;
    Output& output;

    void Put(char byte) { output.put({&byte, 1}); }
    void Flush() {}
  };

  template <class Put>
  void numbers(std::size_t count, const Put& put) {
    writer_.StartArray();
    char* out = stream_.output.room((count + 1) * (kLongestNumber + 1));
    for (std::size_t i = 0; i < count; ++i) {
      if (i > 0) *out++ = ',';
      out = put(i, out);
    }
    stream_.output.keep(out);
    writer_.EndArray();
  }

  Stream stream_;
  rapidjson::Writer<Stream, Utf8, Utf8, ThrowingAllocator> writer_;
};

}  // namespace

Value read_json(std::string_view bytes) {
  rapidjson::MemoryStream memory(bytes.data(), bytes.size());
  // This skips the byte order mark that some editors add.
  rapidjson::EncodedInputStream<Utf8, rapidjson::MemoryStream> stream(memory);
  rapidjson::GenericReader<Utf8, Utf8, ThrowingAllocator> reader;
  Builder builder;
  const rapidjson::ParseResult parsed =
      reader.Parse<rapidjson::kParseNanAndInfFlag>(stream, builder);
  if (parsed.Code() == rapidjson::kParseErrorTermination) {
    throw_at("it is nested too deeply", parsed.Offset());
  }
  if (parsed.IsError()) {
    std::string sentence = rapidjson::GetParseError_En(parsed.Code());
    sentence.front() = static_cast<char>(std::tolower(sentence.front()));
    sentence.pop_back();
    throw_at(parsed.Offset() == bytes.size() ? "it ends early" : sentence, parsed.Offset());
  }
  return std::move(builder.result);
}

std::unique_ptr<Writer> json_writer(Output& output) { return std::make_unique<JsonWriter>(output); }

}  // namespace costboost
