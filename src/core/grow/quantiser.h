// Rounds one tree's gradients to whole multiples of a quantum, so that their sums are exact and
// cannot depend on how rows are shared among threads.
//
// The narrow form packs both into one 64-bit integer with 18 bits each, so a histogram update is
// one add. It is used only where that resolves nearly every row. Skewed weights, heavy tails and
// rare events get the wide form, whose quantum is 2^-51 of the gradients' absolute sum.
#pragma once

#include "core/base/context.h"

namespace costboost {

class Quantiser {
 public:
  // This many narrow gradients can be added before a 32-bit half could overflow.
  static constexpr std::size_t kNarrowRows = 8191;

  // Throws when the gradients are not finite or are too large to square.
  Quantiser(const Gradient* gradients, std::size_t rows, bool allow_narrow, Context& context);

  bool narrow() const { return narrow_; }

  // Rounds in place. In the narrow form the eight bytes then hold the packed integer.
  void round(Gradient* gradients, std::size_t count, Isa isa) const;

  // What a total of rounded gradients stands for, in either form.
  static Sums value(const Sums& total) { return total; }
  Sums value(std::int64_t packed) const {
    using Counts = std::int32_t __attribute__((vector_size(8)));
    using Pair = double __attribute__((vector_size(16)));
    // A negative low half has borrowed one from the high half; adding 2^31 gives it back.
    const auto counts =
        bit_cast<Counts>((static_cast<std::uint64_t>(packed) + 0x80000000) ^ 0x80000000);
    return bit_cast<Sums>(__builtin_convertvector(counts, Pair) * bit_cast<Pair>(quantum_));
  }

  // The total of the rounded gradients of `rows`.
  Sums sum(const Gradient* gradients, const Row* rows, std::size_t count) const;

 private:
  bool narrow_ = false;
  Sums quantum_{};
};

}  // namespace costboost
