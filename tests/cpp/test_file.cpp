#include "fixtures.h"
#include "owned_table.h"

#include <string>

namespace costboost {
namespace {

using namespace std::string_literals;

std::string fault(const std::string& bytes) {
  try {
    read_document(bytes);
  } catch (const Error& error) {
    return error.what();
  }
  return "none";
}

}  // namespace

TEST_CASE("floats of every size come back from JSON, with an exponent and nine digits at most") {
  std::vector<double> values;
  for (std::uint64_t bits = 0; bits < std::uint64_t{1} << 32; bits += 40009) {
    const auto value = bit_cast<float>(static_cast<std::uint32_t>(bits));
    if (!std::isnan(value)) values.push_back(value);
  }
  for (int exponent = -45; exponent <= 39; ++exponent) {
    const auto power = static_cast<float>(std::pow(10.0, exponent));
    values.insert(values.end(),
                  {std::nextafter(power, 0.0F), power, std::nextafter(power, 2 * power)});
  }
  const auto json = [](const std::vector<double>& floats) {
    return written(json_writer,
                   [&](Writer& writer) { writer.floats(floats.data(), floats.size()); });
  };
  const auto back = std::get<Value::Numbers>(read_json(json(values)).held);
  CHECK(std::equal(back.begin(), back.end(), values.begin(), values.end(),
                   [](double read, double value) { return static_cast<float>(read) == value; }));
  CHECK(json({0, -0.0, 1, 1000, -0.1, 1.5e-45, kMissing, -kInfinity}) ==
        "[0E0,-0E0,1E0,1E3,-1.00000001E-1,1.40129846E-45,NaN,-Infinity]");
}

TEST_CASE("UBJSON's numbers are read in every width, counted or not") {
  const std::string bytes =
      "{i\1a[i\xFFU\xFFI\xFF\0l\0\1\0\0L\0\0\0\1\0\0\0\0d\x3F\xC0\0\0D\xC0\4\0\0\0\0\0\0]"s +
      "U\1b[#i\3i\7TSi\2hii\1c[$I#i\2\1\0\xFF\xFF}"s;
  const Value document = read_document(bytes);
  CHECK(std::get<Value::Numbers>(document["a"].held) ==
        Value::Numbers({-1, 255, -256, 65536, 4294967296, 1.5, -2.5}));
  const auto& mixed = std::get<Value::Array>(document["b"].held);
  CHECK(std::get<double>(mixed.at(0).held) == 7);
  CHECK(std::get<bool>(mixed.at(1).held));
  CHECK(std::get<std::string>(mixed.at(2).held) == "hi");
  Value::Numbers packed(2);
  std::get<Packed>(document["c"].held).unpack(packed.data());
  CHECK(packed == Value::Numbers({256, -1}));
}

TEST_CASE("both readers take 64 levels and say where a fault is") {
  const auto nested = [](std::size_t depth) {
    return std::string(depth, '[') + std::string(depth, ']');
  };
  CHECK(fault(nested(64)) == "none");
  CHECK(fault(nested(65)) == "it is nested too deeply at byte 65");
  CHECK(fault("{i\1a" + nested(63) + "}") == "none");
  CHECK(fault("{i\1a" + nested(64) + "}") == "it is nested too deeply at byte 68");
  CHECK(fault("\xEF\xBB\xBF{}") == "none");
  CHECK(fault("{\"a\": [1, ") == "it ends early at byte 10");
  CHECK(fault("{\"a\": x}") == "invalid value at byte 6");
  CHECK(fault("{i\1a?}") == "it has a value of unknown type at byte 5");
  CHECK(fault("{i\1a[$di\1}") == "an array has no count at byte 7");
  CHECK(fault("{i\1a[#i\xFF}") == "it ends early or has an impossible length at byte 8");
}

}  // namespace costboost
