//===- Library.cpp - The device library's entry points --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The build compiles this file to bitcode that suits any target, although its
// triple names NVPTX. The pass link-device-library links it into the modules
// that call it.
//
//===----------------------------------------------------------------------===//

#include "DevicePrintf.h"
#include "Images.h"
#include "Math.h"

using namespace zep::compiler::device;
using zep::compiler::ImageHeader;

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are lists and types.
#define EXPORT_AS(T, Suffix, Name, Function, Parameters, Arguments)            \
  extern "C" auto zep_lib_##Name##Suffix Parameters(T)                         \
      -> decltype(Function Arguments) {                                        \
    return Function Arguments;                                                 \
  }
#define EXPORT(Name, Function, Parameters, Arguments)                          \
  EXPORT_AS(float, _f32, Name, Function, Parameters, Arguments)                \
  EXPORT_AS(double, _f64, Name, Function, Parameters, Arguments)

#define ONE(T) (T X)
#define TWO(T) (T X, T Y)
#define WITH_INT(T) (T X, int N)
#define ONE_AND_OUTPUT(T) (T X, int *N)
#define TWO_AND_OUTPUT(T) (T X, T Y, int *N)
// NOLINTEND(bugprone-macro-parentheses)

EXPORT(acospi, acospi, ONE, (X))
EXPORT(asinpi, asinpi, ONE, (X))
EXPORT(atanpi, atanpi, ONE, (X))
EXPORT(atan2pi, atan2pi, TWO, (X, Y))
EXPORT(cbrt, cbrt, ONE, (X))
EXPORT(cospi, cospi, ONE, (X))
EXPORT(fmod, fmod, TWO, (X, Y))
EXPORT(frexp, frexp, ONE_AND_OUTPUT, (X, N))
EXPORT(ilogb, ilogb, ONE, (X))
EXPORT(ldexp, ldexp, WITH_INT, (X, N))
EXPORT(lgamma, lgamma, ONE, (X))
EXPORT(lgamma_r, lgammaSigned, ONE_AND_OUTPUT, (X, N))
EXPORT(logb, logb, ONE, (X))
EXPORT(native_cos, base::native_cos, ONE, (X))
EXPORT(native_exp, nativeExp, ONE, (X))
EXPORT(native_exp2, base::native_exp2, ONE, (X))
EXPORT(native_exp10, nativeExp10, ONE, (X))
EXPORT(native_log, nativeLog, ONE, (X))
EXPORT(native_log2, base::native_log2, ONE, (X))
EXPORT(native_log10, nativeLog10, ONE, (X))
EXPORT(native_powr, nativePowr, TWO, (X, Y))
EXPORT(native_sin, base::native_sin, ONE, (X))
EXPORT(native_tan, nativeTan, ONE, (X))
EXPORT(pown, pown, WITH_INT, (X, N))
EXPORT(powr, powr, TWO, (X, Y))
EXPORT(remainder, remainder, TWO, (X, Y))
EXPORT(remquo, remquo, TWO_AND_OUTPUT, (X, Y, N))
EXPORT(rootn, rootn, WITH_INT, (X, N))
EXPORT(sinpi, sinpi, ONE, (X))
EXPORT(tanpi, tanpi, ONE, (X))
EXPORT(tgamma, tgamma, ONE, (X))

// NOLINTBEGIN(readability-identifier-naming)
extern "C" [[gnu::noinline]] int
zep_lib_printf(const char *Format, const uint64_t *Words, uint32_t Count) {
  return print(Format, Words, Count);
}

// The format is known only at run time, so inlining would gain little.
extern "C" [[gnu::noinline]] Words zep_lib_image_read(const ImageHeader *Image,
                                                      Words At) {
  return readImage(*Image, At);
}
extern "C" [[gnu::noinline]] void zep_lib_image_write(ImageHeader *Image,
                                                      Words At, Words Colour) {
  writeImage(*Image, At, Colour);
}
#define EXPORT_SAMPLE(Dims)                                                    \
  extern "C" [[gnu::noinline]] Words zep_lib_image_sample_##Dims(              \
      const ImageHeader *Image, uint64_t Sampler, Floats At) {                 \
    return sampleImage<Dims>(*Image, Sampler, At);                             \
  }
EXPORT_SAMPLE(1)
EXPORT_SAMPLE(2)
EXPORT_SAMPLE(3)

/// The middle of a barrier for all groups. Item 0 of each group waits here
/// until item 0 of every other group has arrived.
extern "C" void zep_lib_grid_wait(uint64_t *Counter, uint64_t Groups,
                                  uint64_t Item) {
  if (Item)
    return;
  constexpr int Scope = __MEMORY_SCOPE_DEVICE;
  uint64_t Ticket =
      __scoped_atomic_fetch_add(Counter, 1, __ATOMIC_ACQ_REL, Scope);
  uint64_t Goal = Ticket - Ticket % Groups + Groups;
  while (__scoped_atomic_load_n(Counter, __ATOMIC_ACQUIRE, Scope) < Goal)
    ;
}
// NOLINTEND(readability-identifier-naming)
