//===- Parts.cpp - The GPUs that can be simulated -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "parts/Parts.h"

namespace offload::simulator {

static constexpr Architecture XeHPG = {.InstructionSet = 1 << 24 | 2,
                                       .RegisterBytes = 32,
                                       .ThreadNumberBits = 0x3FB7,
                                       .DescriptorWord = 18,
                                       .TimestampBytes = 4,
                                       .ClockBits = 36};

static constexpr Architecture XeHPC = {.InstructionSet = 1 << 24 | 4,
                                       .RegisterBytes = 64,
                                       .ThreadNumberBits = 0x7F37,
                                       .DescriptorWord = 18,
                                       .TimestampBytes = 4,
                                       .ClockBits = 36,
                                       .HasMacl = true};

static constexpr Architecture Xe2 = {.InstructionSet = 2 << 24,
                                     .RegisterBytes = 64,
                                     .ThreadNumberBits = 0xFB77,
                                     .DescriptorWord = 19,
                                     .TimestampBytes = 8,
                                     .ClockBits = 64,
                                     .HasMacl = true,
                                     .HasMessageOffsets = true};

llvm::ArrayRef<Part> getParts() {
  enum { LPDDR5 = 1, HBM2e = 3, GDDR6 = 4 };
  static constexpr Part Parts[] = {{.Name = "b580",
                                    .Arch = Xe2,
                                    .DeviceId = 0xE20B,
                                    .GraphicsVersion = {20, 1, 4},
                                    .Tiles = 1,
                                    .Slices = 5,
                                    .Cores = 20,
                                    .UnitsPerCore = 8,
                                    .CacheBanks = 24,
                                    .CacheBankKiB = 768,
                                    .LocalMemoryKiB = 128,
                                    .MemoryGiB = 12,
                                    .MemoryType = GDDR6,
                                    .ClockHz = 19'200'000,
                                    .CopyEngines = 1,
                                    .HasRenderEngine = true,
                                    .HasPageFaults = true},
                                   {.Name = "lunar-lake",
                                    .Arch = Xe2,
                                    .DeviceId = 0x64A0,
                                    .GraphicsVersion = {20, 4, 4},
                                    .Tiles = 1,
                                    .Slices = 2,
                                    .Cores = 8,
                                    .UnitsPerCore = 8,
                                    .CacheBanks = 8,
                                    .CacheBankKiB = 1024,
                                    .LocalMemoryKiB = 128,
                                    .MemoryType = LPDDR5,
                                    .ClockHz = 19'200'000,
                                    .CopyEngines = 1,
                                    .HasRenderEngine = true,
                                    .HasPageFaults = true},
                                   {.Name = "max1550",
                                    .Arch = XeHPC,
                                    .DeviceId = 0x0BD5,
                                    .Revision = 0x2F,
                                    .Tiles = 2,
                                    .Slices = 4,
                                    .Cores = 64,
                                    .UnitsPerCore = 8,
                                    .CacheBanks = 48,
                                    .CacheBankKiB = 4096,
                                    .LocalMemoryKiB = 128,
                                    .MemoryGiB = 64,
                                    .MemoryType = HBM2e,
                                    .ClockHz = 12'500'000,
                                    .CopyEngines = 8,
                                    .HasPageFaults = true},
                                   {.Name = "a770",
                                    .Arch = XeHPG,
                                    .DeviceId = 0x56A0,
                                    .Revision = 8,
                                    .Tiles = 1,
                                    .Slices = 8,
                                    .Cores = 32,
                                    .UnitsPerCore = 16,
                                    .CacheBanks = 32,
                                    .CacheBankKiB = 512,
                                    .LocalMemoryKiB = 64,
                                    .MemoryGiB = 16,
                                    .MemoryType = GDDR6,
                                    .ClockHz = 19'200'000,
                                    .CopyEngines = 1,
                                    .HasRenderEngine = true}};
  return Parts;
}

} // namespace offload::simulator
