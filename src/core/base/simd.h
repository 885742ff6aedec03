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

// Fused multiply-add would round differently on each instruction set, so it is off. R compiles at
// -O2, where GCC vectorises almost nothing unless asked; asking changes no result. Short loops
// that clear an array stay loops, which start sooner than a string instruction.
#ifdef __clang__
#pragma STDC FP_CONTRACT OFF
#define COSTBOOST_KERNEL_COPY
#else
#define COSTBOOST_KERNEL_COPY                                                      \
  __attribute__((optimize("fp-contract=off", "no-trapping-math", "tree-vectorize", \
                          "vect-cost-model=dynamic", "no-tree-loop-distribute-patterns")))
#endif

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

template <auto Kernel, class... Args>
COSTBOOST_KERNEL_COPY auto run_baseline(Args... args) {
  return Kernel(args...);
}

#ifdef COSTBOOST_X86_DISPATCH
template <auto Kernel, class... Args>
COSTBOOST_KERNEL_COPY __attribute__((target("avx2"))) auto run_avx2(Args... args) {
  return Kernel(args...);
}

template <auto Kernel, class... Args>
COSTBOOST_KERNEL_COPY __attribute__((target("avx512f,avx512dq,avx512bw,avx512vl"))) auto run_avx512(
    Args... args) {
  return Kernel(args...);
}
#endif

template <auto Kernel, class... Args>
auto vectorised([[maybe_unused]] Isa isa, Args... args) {
#ifdef COSTBOOST_X86_DISPATCH
  if (isa == Isa::kAvx512) return run_avx512<Kernel>(args...);
  if (isa == Isa::kAvx2) return run_avx2<Kernel>(args...);
#endif
  return run_baseline<Kernel>(args...);
}

}  // namespace costboost
