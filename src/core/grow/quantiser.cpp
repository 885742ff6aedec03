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

// Magnitudes order as their bits do, with NaN on top.
using MagnitudeBits = std::array<std::int32_t, 2>;

COSTBOOST_INLINE MagnitudeBits find_largest(const Gradient* gradients, std::size_t count) {
  std::int32_t g = 0;
  std::int32_t h = 0;
  for (std::size_t i = 0; i < count; ++i) {
    g = at_least(g, bit_cast<std::int32_t>(magnitude(gradients[i].g)));
    h = at_least(h, bit_cast<std::int32_t>(magnitude(gradients[i].h)));
  }
  return {g, h};
}

COSTBOOST_INLINE Sums add_magnitudes(const Gradient* gradients, std::size_t count) {
  return {lane_sum(count, [=](std::size_t i)
                              COSTBOOST_INLINE_LAMBDA { return magnitude(gradients[i].g); }),
          lane_sum(count, [=](std::size_t i)
                              COSTBOOST_INLINE_LAMBDA { return magnitude(gradients[i].h); })};
}

template <auto Kernel>
auto by_block(const Gradient* gradients, std::size_t rows, Context& context) {
  return context.map_ranges(rows, kBlockRows, [=, isa = context.isa()](Range block) {
    return vectorised<Kernel>(isa, gradients + block.begin, block.size());
  });
}

// Whether gains, which square a total of g, stay within single precision.
bool workable(const Sums& total) {
  constexpr double kLargestFloat = std::numeric_limits<float>::max();
  return total.g * total.g < kLargestFloat && total.h < kLargestFloat;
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

// Adding the rounder leaves the count of quanta in a float's low bits. The two counts make one
// integer, so a negative low half borrows one from the high half.
COSTBOOST_INLINE void round_narrow(Gradient* gradients, std::size_t count, Gradient rounder) {
  for (std::size_t i = 0; i < count; ++i) {
    const std::int32_t g =
        bit_cast<std::int32_t>(gradients[i].g + rounder.g) - bit_cast<std::int32_t>(rounder.g);
    const std::int32_t h =
        bit_cast<std::int32_t>(gradients[i].h + rounder.h) - bit_cast<std::int32_t>(rounder.h);
    gradients[i] = {bit_cast<float>(kLittleEndian ? g : g + (h >> 31)),
                    bit_cast<float>(kLittleEndian ? h + (g >> 31) : h)};
  }
}

Gradient narrow_rounder(const Sums& quantum) {
  return {static_cast<float>(0x1.8p23 * quantum.g), static_cast<float>(0x1.8p23 * quantum.h)};
}

}  // namespace

Quantiser::Quantiser(const Gradient* gradients, std::size_t rows, bool allow_narrow,
                     Context& context) {
  if (allow_narrow && rows >= kLeastNarrowRows) {
    MagnitudeBits bits{};
    for (const MagnitudeBits& block : by_block<find_largest>(gradients, rows, context)) {
      bits = {std::max(bits[0], block[0]), std::max(bits[1], block[1])};
    }
    const Sums largest{bit_cast<float>(bits[0]), bit_cast<float>(bits[1])};
    const auto count = static_cast<double>(rows);
    if (workable({largest.g * count, largest.h * count})) {
      quantum_ = quantum_for(largest, kNarrowBits);
      const Gradient rounder = narrow_rounder(quantum_);
      narrow_ = std::isnormal(rounder.g) && std::isnormal(rounder.h) &&
                resolves(gradients, rows, quantum_);
    }
    if (narrow_) return;
  }
  Sums total{};
  for (const Sums& block : by_block<add_magnitudes>(gradients, rows, context)) total += block;
  if (!workable(total)) {
    throw Error(
        "The gradients are too large to work with. Rescale the labels or weights, or, if training "
        "has diverged, lower `learning_rate` or set `max_delta_step`.");
  }
  quantum_ = quantum_for(total, kWideBits);
}

void Quantiser::round(Gradient* gradients, std::size_t count, Isa isa) const {
  if (narrow_) {
    vectorised<round_narrow>(isa, gradients, count, narrow_rounder(quantum_));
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
#pragma GCC unroll 4
    for (std::size_t i = begin; i < end; ++i) packed += bit_cast<std::int64_t>(gradients[rows[i]]);
    total += value(packed);
  }
  return total;
}

}  // namespace costboost
