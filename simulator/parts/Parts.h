//===- Parts.h - The GPUs that can be simulated -----------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_SIMULATOR_PARTS_H
#define OFFLOAD_SIMULATOR_PARTS_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

namespace offload::simulator {

/// What the parts of one generation share.
struct Architecture {
  /// libiga64's number for the instruction set.
  uint32_t InstructionSet;
  unsigned RegisterBytes, AddressBits;
  /// The bits of register sr0 that number a hardware thread within its tile.
  /// Kernels find their private memory by them.
  uint32_t ThreadNumberBits;
  /// Where COMPUTE_WALKER's interface descriptor starts, in 32-bit words.
  unsigned DescriptorWord;
  /// The size of each timestamp that a kernel's completion writes.
  unsigned TimestampBytes;
  /// The width of the clock as Linux reports it.
  unsigned ClockBits;
  /// Without it, `mach` serves as `macl` unless it has the option AccWrEn.
  bool HasMacl;
  /// Whether a message's extended descriptor holds an address offset.
  bool HasMessageOffsets;
};

/// One product. Counts and sizes are those of a tile.
struct Part {
  static constexpr unsigned ThreadsPerUnit = 8;

  llvm::StringRef Name;
  const Architecture &Arch;
  uint16_t DeviceId, Revision;
  /// Major, minor and revision; zeros where the hardware has no such register.
  std::array<uint16_t, 3> GraphicsVersion;
  uint16_t Tiles;
  unsigned Slices, Cores, UnitsPerCore, CacheBanks, CacheBankKiB;
  /// Local memory of a core.
  unsigned LocalMemoryKiB;
  /// Zero for an integrated GPU.
  uint64_t MemoryGiB;
  /// The firmware's code for the kind of memory.
  unsigned MemoryType;
  /// The rate of timestamps, and the highest rate of the cores.
  unsigned ClockHz, CoreMHz;
  uint16_t CopyEngines;
  bool HasRenderEngine;
  /// Whether a page fault can be served, which shared system memory needs.
  bool HasPageFaults;

  unsigned getThreadCount() const {
    return Cores * UnitsPerCore * ThreadsPerUnit;
  }
};

llvm::ArrayRef<Part> getParts();

} // namespace offload::simulator

#endif
