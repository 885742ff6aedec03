#include "core/grow/quantiser.h"

#include <cmath>

#include "core/base/math.h"
#include "core/base/random.h"

namespace costboost {
namespace {

constexpr int kNarrowBits = 18;
constexpr int kWideBits = 51;
// Below this the split search, not the histogram, takes the time, so precision is free.
constexpr std::size_t kLeastNarrowRows = 4096;
constexpr std::size_t kBlockRows = 8192;

struct Magnitudes {
  Sums total{};
  Sums largest{};
};

COSTBOOST_INLINE Magnitudes measure(const Gradient* gradients, std::size_t count) {
  std::int32_t g = 0;
  std::int32_t h = 0;
  for (std::size_t i = 0; i < count; ++i) {
    g = at_least(g, bit_cast<std::int32_t>(magnitude(gradients[i].g)));
    h = at_least(h, bit_cast<std::int32_t>(magnitude(gradients[i].h)));
  }
  return {{lane_sum(count, [=](std::size_t i)
                               COSTBOOST_INLINE_LAMBDA { return magnitude(gradients[i].g); }),
           lane_sum(count, [=](std::size_t i)
                               COSTBOOST_INLINE_LAMBDA { return magnitude(gradients[i].h); })},
          {bit_cast<float>(g), bit_cast<float>(h)}};
}

// The smallest powers of two of which `bound` is at most 2^bits.
Sums quantum_for(const Sums& bound, int bits) {
  const auto one = [bits](double value) {
    int exponent = 0;
    std::frexp(std::nextafter(value, 0.0), &exponent);
    return std::ldexp(1.0, exponent - bits);
  };
  return {one(bound.g), one(bound.h)};
}

// Whether, in a sample, at most one row in 64 has a gradient or hessian of only a few quanta.
bool resolves(const Gradient* gradients, std::size_t rows, const Sums& quantum) {
  constexpr std::size_t kSample = 1024;
  constexpr double kFewQuanta = 8;
  const auto blurred = [](float value, double step) {
    return value != 0 && std::abs(value) < kFewQuanta * step;
  };
  std::size_t weighted = 0;
  std::size_t lost = 0;
  for (std::size_t i = 0; i < kSample; ++i) {
    const Gradient row = gradients[Seed().below(i, rows)];
    weighted += row.h != 0 ? 1 : 0;
    lost += blurred(row.g, quantum.g) || blurred(row.h, quantum.h) ? 1 : 0;
  }
  return 64 * lost < weighted;
}

// A positive hessian keeps one quantum. With none, a row that the model is sure of and gets wrong
// could have no leaf of its own, and without penalties its pull would throw other rows about.
COSTBOOST_INLINE void round_wide(Gradient* gradients, std::size_t count, Sums quantum) {
  const Sums rounder{kRounder * quantum.g, kRounder * quantum.h};
  const auto least = static_cast<float>(quantum.h);
  for (std::size_t i = 0; i < count; ++i) {
    const float h = gradients[i].h > 0 ? at_least(gradients[i].h, least) : gradients[i].h;
    gradients[i] = {static_cast<float>((gradients[i].g + rounder.g) - rounder.g),
                    static_cast<float>((h + rounder.h) - rounder.h)};
  }
}

// Packs g into the half that comes first in memory. Adding the rounder leaves the count of quanta
// in a double's low bits.
COSTBOOST_INLINE void round_narrow(Gradient* gradients, std::size_t count, Sums quantum) {
  const Sums rounder{kRounder * quantum.g, kRounder * quantum.h};
  std::array<std::uint64_t, 256> packed;  // a loop that changes type in place does not vectorise
  for (std::size_t begin = 0; begin < count; begin += packed.size()) {
    const std::size_t size = at_most(count - begin, packed.size());
    for (std::size_t i = 0; i < size; ++i) {
      const auto g = bit_cast<std::uint64_t>(gradients[begin + i].g + rounder.g) -
                     bit_cast<std::uint64_t>(rounder.g);
      const auto h = bit_cast<std::uint64_t>(gradients[begin + i].h + rounder.h) -
                     bit_cast<std::uint64_t>(rounder.h);
      packed[i] = kLittleEndian ? g + (h << 32) : h + (g << 32);
    }
    std::memcpy(gradients + begin, packed.data(), size * sizeof(Gradient));
  }
}

}  // namespace

Quantiser::Quantiser(const Gradient* gradients, std::size_t rows, bool allow_narrow,
                     Context& context) {
  Magnitudes all;
  const auto measure_block = [&](Range block) {
    return vectorised<measure>(context.isa(), gradients + block.begin, block.size());
  };
  for (const Magnitudes& block : context.map_ranges(rows, kBlockRows, measure_block)) {
    all.total += block.total;
    all.largest = {std::max(all.largest.g, block.largest.g),
                   std::max(all.largest.h, block.largest.h)};
  }
  constexpr double kLargestFloat = std::numeric_limits<float>::max();
  if (!(all.total.g * all.total.g < kLargestFloat && all.total.h < kLargestFloat)) {
    throw Error(
        "The gradients are too large to work with. Rescale the labels or weights, or, if training "
        "has diverged, lower `learning_rate` or set `max_delta_step`.");
  }
  quantum_ = quantum_for(all.largest, kNarrowBits);
  narrow_ = allow_narrow && rows >= kLeastNarrowRows && resolves(gradients, rows, quantum_);
  if (!narrow_) quantum_ = quantum_for(all.total, kWideBits);
}

void Quantiser::round(Gradient* gradients, std::size_t count, Isa isa) const {
  if (narrow_) {
    vectorised<round_narrow>(isa, gradients, count, quantum_);
  } else {
    vectorised<round_wide>(isa, gradients, count, quantum_);
  }
}

Sums Quantiser::sum(const Gradient* gradients, const Row* rows, std::size_t count) const {
  Sums total{};
  if (!narrow_) {
    for (std::size_t i = 0; i < count; ++i)
      total += Sums{gradients[rows[i]].g, gradients[rows[i]].h};
    return total;
  }
  for (std::size_t begin = 0; begin < count; begin += kNarrowRows) {
    const std::size_t end = std::min(count, begin + kNarrowRows);
    std::int64_t packed = 0;
    for (std::size_t i = begin; i < end; ++i) packed += bit_cast<std::int64_t>(gradients[rows[i]]);
    total += value(packed);
  }
  return total;
}

}  // namespace costboost
