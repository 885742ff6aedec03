// Floating-point rules for the engine. Every core header includes this one first.
//
// Fused multiply-add would round differently on each instruction set, so it is off. R compiles at
// -O2, where GCC vectorises almost nothing unless asked; none of these settings changes a result.
#pragma once

#if defined(__clang__)
#pragma STDC FP_CONTRACT OFF
#elif defined(__GNUC__)
#pragma GCC optimize("fp-contract=off", "no-trapping-math", "tree-vectorize", "vect-cost-model=dynamic")
#endif
