#include "files.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  return costboost::fuzz_file(costboost::read_json, data, size);
}
