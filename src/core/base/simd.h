// Runs one plain C++ loop with the widest vectors that the processor has.
//
// A kernel is written once; `vectorised<kernel>(isa, ...)` inlines it into a copy compiled for each
// instruction set. Lanes never interact except through integer or fixed-order reductions, so all
// copies give the same bits.
#pragma once

#include "core/base/types.h"

// GCC on Windows misaligns AVX spills to the stack.
#if defined(__x86_64__) && !defined(_WIN32)
#define COSTBOOST_X86_DISPATCH
#endif

// Marks a kernel, and whatever its loop calls, so that it is compiled inside each copy.
#define COSTBOOST_INLINE inline __attribute__((always_inline))

namespace costboost {

enum class Isa { kBaseline, kAvx2, kAvx512 };

inline Isa best_isa() {
#ifdef COSTBOOST_X86_DISPATCH
  if (__builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw") &&
      __builtin_cpu_supports("avx512vl")) {
    return Isa::kAvx512;
  }
  if (__builtin_cpu_supports("avx2")) return Isa::kAvx2;
#endif
  return Isa::kBaseline;
}

#ifdef COSTBOOST_X86_DISPATCH
template <auto Kernel, class... Args>
__attribute__((target("avx2"))) auto run_avx2(Args... args) {
  return Kernel(args...);
}

template <auto Kernel, class... Args>
__attribute__((target("avx512f,avx512dq,avx512bw,avx512vl"))) auto run_avx512(Args... args) {
  return Kernel(args...);
}
#endif

template <auto Kernel, class... Args>
auto vectorised([[maybe_unused]] Isa isa, Args... args) {
#ifdef COSTBOOST_X86_DISPATCH
  if (isa == Isa::kAvx512) return run_avx512<Kernel>(args...);
  if (isa == Isa::kAvx2) return run_avx2<Kernel>(args...);
#endif
  return Kernel(args...);
}

}  // namespace costboost
