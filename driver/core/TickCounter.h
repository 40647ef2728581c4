//===- TickCounter.h - A device's timestamps --------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef ZEP_CORE_TICKCOUNTER_H
#define ZEP_CORE_TICKCOUNTER_H

#include "DriverSettings.h"

#include "llvm/Support/MathExtras.h"

#include <mutex>

namespace zep {

/// Turns a back end's nanoseconds into the ticks of one counter. In strict mode
/// the bits above the valid ones hold junk, and a counter that can wrap does so
/// \p Headroom ticks after its first reading. Thread-safe.
class TickCounter {
public:
  TickCounter(uint64_t TicksPerSecond, uint32_t Bits, uint64_t Headroom)
      : TicksPerSecond(TicksPerSecond),
        Valid(llvm::maskTrailingOnes<uint64_t>(Bits)), Headroom(Headroom) {}

  uint64_t read(uint64_t Nanoseconds) {
    constexpr uint64_t Second = 1'000'000'000, Junk = 0xa5a5a5a5a5a5a5a5;
    uint64_t Ticks = Nanoseconds / Second * TicksPerSecond +
                     Nanoseconds % Second * TicksPerSecond / Second;
    if (!isStrict())
      return Ticks & Valid;
    std::call_once(Started, [&] {
      Offset = Valid == UINT64_MAX ? Headroom << 40 : -Headroom - Ticks;
    });
    return ((Ticks + Offset) & Valid) | (Junk & ~Valid);
  }

private:
  const uint64_t TicksPerSecond, Valid, Headroom;
  std::once_flag Started;
  uint64_t Offset = 0;
};

} // namespace zep

#endif
