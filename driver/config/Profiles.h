//===- Profiles.h - What the driver presents itself as ----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef ZEP_CONFIG_PROFILES_H
#define ZEP_CONFIG_PROFILES_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

namespace zep {

/// A group of hardware queues with the same abilities. Every group can copy.
struct QueueGroup {
  bool Compute = false; ///< Whether the group also runs kernels.
  uint32_t Queues = 0;
  size_t MaxFillPattern = 0;
  bool Cooperative = false;
};

/// The rate of a device's timestamps, and how many bits of them are valid.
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

/// Imitated cards of one model. The back end's first device runs the work of
/// them all. Only the tiles of one card can access each other's memory.
struct ImitatedCards {
  uint32_t Count = 0;
  uint32_t WithFP64 = 0;   ///< How many of the first cards support double.
  uint32_t Tiles = 1;      ///< For each card.
  uint64_t MemorySize = 0; ///< For each tile.
  uint64_t MaxAllocation = 0;
  /// The largest work group of a kernel that requires no particular size.
  uint32_t KernelGroupLimit = UINT32_MAX;
  /// The Intel GPU to imitate. If unset, a card keeps the back end's identity.
  std::optional<PartFacts> Part;
};

/// A profile says which API version, queues and devices the driver reports.
struct Profile {
  llvm::StringRef Name;
  uint32_t APIMinor = 0;
  llvm::ArrayRef<QueueGroup> Groups;
  /// If unset, the back end's devices are shown as they are.
  std::optional<ImitatedCards> Cards;
  /// False only for the default profile.
  bool Imitation = true;
};

/// Returns all profiles. The first one is the default.
llvm::ArrayRef<Profile> profiles();

} // namespace zep

#endif
