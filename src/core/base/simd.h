// Runs one plain C++ loop with the widest vectors that the processor has.
//
// A kernel is written once; `vectorised<kernel>(isa, ...)` inlines it into a copy compiled for each
// instruction set. Lanes never interact except through integer or fixed-order reductions, so all
// copies give the same bits.
#pragma once

#include "core/base/types.h"

#ifdef __x86_64__
#define COSTBOOST_X86_DISPATCH
#endif

// GCC on Windows spills wide vectors to a stack that it has not aligned for them. These macros make
// the assembler use the unaligned moves, which are as fast.
#if defined(COSTBOOST_X86_DISPATCH) && defined(_WIN32) && !defined(__clang__)
asm(R"(
.ifndef .Lcostboost_unaligned
.set .Lcostboost_unaligned, 1
.irp kind, ps, pd
  .macro vmova\kind operands:vararg
    vmovu\kind \operands
  .endm
.endr
.irp lane, , 32, 64
  .macro vmovdqa\lane operands:vararg
    vmovdqu\lane \operands
  .endm
.endr
.endif
)");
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
auto run_baseline(Args... args) {
  return Kernel(args...);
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
  return run_baseline<Kernel>(args...);
}

}  // namespace costboost
