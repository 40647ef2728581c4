//===- Profiles.h - What the driver presents itself as ----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef ZEP_CONFIG_PROFILES_H
#define ZEP_CONFIG_PROFILES_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

namespace zep {

struct QueueGroup {
  bool Compute = false; ///< Every group copies.
  uint32_t Queues = 0;
  size_t MaxFillPattern = 0;
  bool Cooperative = false;
};

struct TimerFacts {
  uint64_t TicksPerSecond = 0;
  uint32_t GlobalBits = 0, KernelBits = 0;
};

/// The figures of one tile of an Intel GPU.
struct PartFacts {
  uint32_t PCIId = 0, IPVersion = 0, ClockMHz = 0;
  uint32_t Slices = 0, CoresPerSlice = 0, UnitsPerCore = 0, ThreadsPerUnit = 0;
  uint32_t SIMDWidth = 0, MaxGroupSize = 0, LocalMemorySize = 0;
  TimerFacts Timer;
  bool Integrated = false, PagesOnDemand = false, HasImages = true;
};

/// Cards of one kind, all run by the back end's first device. Only the tiles of
/// one card reach each other's memory.
struct ImitatedCards {
  uint32_t Count = 0, WithFP64 = 0, Tiles = 1;
  uint64_t MemorySize = 0; ///< Of a tile.
  uint64_t MaxAllocation = 0;
  uint32_t KernelGroupLimit = UINT32_MAX;
  /// Without one, a card keeps the back end's identity.
  std::optional<PartFacts> Part;
};

struct Profile {
  llvm::StringRef Name;
  uint32_t APIMinor = 0;
  llvm::ArrayRef<QueueGroup> Groups;
  /// Without any, the back end's devices show as they are.
  std::optional<ImitatedCards> Cards;
  bool Imitation = true;
};

/// The first is the default.
llvm::ArrayRef<Profile> profiles();

} // namespace zep

#endif
