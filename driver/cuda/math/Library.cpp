//===- Library.cpp - Mathematics on an NVIDIA GPU -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The build compiles this file to bitcode, which the pass cuda-link-math links
// into the modules that call it. It defines the functions of MathFunctions.def,
// and the quick forms that cuda-approximate-math chooses.
//
//===----------------------------------------------------------------------===//

#include "Special.h"

using namespace zep::cuda;
namespace device = zep::compiler::device;

// Clang has no built-in function for some of these intrinsics.
namespace nvvm {
float exp2(float) asm("llvm.nvvm.ex2.approx.f32");
float exp2Flushing(float) asm("llvm.nvvm.ex2.approx.ftz.f32");
float divide(float, float) asm("llvm.nvvm.div.full");
} // namespace nvvm

float math::approximate::exp2(float X) { return nvvm::exp2(X); }
float math::approximate::exp2Flushing(float X) { return nvvm::exp2Flushing(X); }
float math::approximate::log2(float X) { return __nvvm_lg2_approx_f(X); }
float math::approximate::reciprocal(float X) {
  return __nvvm_rcp_approx_ftz_f(X);
}
double math::approximate::reciprocal(double X) {
  return __nvvm_rcp_approx_ftz_d(X);
}
float math::approximate::divide(float X, float Y) { return nvvm::divide(X, Y); }

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type.
#define DEFINE_1(T, Name)                                                      \
  T device::base::Name(T X) { return math::Name(X); }
#define DEFINE_2(T, Name)                                                      \
  T device::base::Name(T X, T Y) { return math::Name(X, Y); }
// NOLINTEND(bugprone-macro-parentheses)
#define MATH(Name, Operands)                                                   \
  DEFINE_##Operands(float, Name) DEFINE_##Operands(double, Name)
#include "MathFunctions.def"

float device::base::lgammaSigned(float X, int *Sign) {
  return math::lgammaSigned(X, Sign);
}
double device::base::lgammaSigned(double X, int *Sign) {
  return math::lgammaSigned(X, Sign);
}

float device::base::native_cos(float X) { return __nvvm_cos_approx_f(X); }
float device::base::native_exp2(float X) { return math::approximate::exp2(X); }
float device::base::native_log2(float X) { return math::approximate::log2(X); }
float device::base::native_sin(float X) { return __nvvm_sin_approx_f(X); }

float quickPow(float X, float Y) asm("zep_math_quick_pow_f32");
float quickTanh(float X) asm("zep_math_quick_tanh_f32");

/// Unlike native_powr, it takes a negative \p X with a whole \p Y, and 0 to the
/// power 0.
float quickPow(float X, float Y) {
  float Size = device::nativePowr(Y == 0 ? 1 : math::abs(X), Y);
  return X < 0 ? Size * math::powerOfMinusOne(Y) : Size;
}

float quickTanh(float X) {
  // The instruction came with compute capability 7.5. It errs by 2^-11.
  if (__nvvm_reflect("__CUDA_ARCH") < 750)
    return math::tanh(X);
  asm("tanh.approx.f32 %0, %0;" : "+f"(X));
  return X;
}
