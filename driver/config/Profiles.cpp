//===- Profiles.cpp - What the driver presents itself as ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The figures of Intel's parts are published ones, and none was read from
// hardware. API versions differ on purpose, so that a client meets each mix of
// optional features.
//
//===----------------------------------------------------------------------===//

#include "Profiles.h"

#include "Backend.h"

namespace zep {
namespace {

constexpr uint64_t KiB = 1 << 10, MiB = 1 << 20, GiB = 1 << 30;

constexpr uint32_t packIP(uint32_t Major, uint32_t Minor, uint32_t Revision) {
  return Major << 22 | Minor << 14 | Revision;
}

constexpr QueueGroup ComputeGroup{true, 4, backend::MaxFillPattern, true};
constexpr QueueGroup OwnGroups[] = {ComputeGroup};
constexpr QueueGroup OldGroups[] = {{false, 1, 1},
                                    {true, 4, backend::MaxFillPattern}};
constexpr QueueGroup DualGroups[] = {
    ComputeGroup, {false, 1, 16}, {false, 2, 1}};
constexpr QueueGroup AlchemistGroups[] = {ComputeGroup, {false, 1, 16}};
constexpr QueueGroup BattlemageGroups[] = {ComputeGroup, {false, 1, 1}};
constexpr QueueGroup MaxGroups[] = {ComputeGroup, {false, 1, 1}, {false, 7, 1}};

constexpr Profile Profiles[] = {
    {"default", 14, OwnGroups, std::nullopt, /*Imitation=*/false},
    {"old", 3, OldGroups},
    {"dual", 14, DualGroups,
     ImitatedCards{.Count = 2,
                   .WithFP64 = 1,
                   .MemorySize = 512 * MiB,
                   .MaxAllocation = 64 * MiB,
                   .KernelGroupLimit = 512}},
    {"integrated", 6, OwnGroups,
     ImitatedCards{.Count = 1,
                   .MemorySize = 8 * GiB,
                   .MaxAllocation = 4 * GiB - 8 * KiB,
                   .Part = PartFacts{.PCIId = 0x9a49,
                                     .IPVersion = packIP(12, 0, 0),
                                     .ClockMHz = 1300,
                                     .Slices = 1,
                                     .CoresPerSlice = 6,
                                     .UnitsPerCore = 16,
                                     .ThreadsPerUnit = 7,
                                     .SIMDWidth = 8,
                                     .MaxGroupSize = 512,
                                     .LocalMemorySize = 64 * KiB,
                                     .Timer = {19'200'000, 36, 32},
                                     .Integrated = true}}},
    {"a770", 9, AlchemistGroups,
     ImitatedCards{.Count = 1,
                   .MemorySize = 16 * GiB,
                   .MaxAllocation = 4 * GiB - 8 * KiB,
                   .Part = PartFacts{.PCIId = 0x56a0,
                                     .IPVersion = packIP(12, 55, 8),
                                     .ClockMHz = 2400,
                                     .Slices = 8,
                                     .CoresPerSlice = 4,
                                     .UnitsPerCore = 16,
                                     .ThreadsPerUnit = 8,
                                     .SIMDWidth = 8,
                                     .MaxGroupSize = 1024,
                                     .LocalMemorySize = 64 * KiB,
                                     .Timer = {19'200'000, 36, 32}}}},
    {"b580", 14, BattlemageGroups,
     ImitatedCards{.Count = 1,
                   .WithFP64 = 1,
                   .MemorySize = 12 * GiB,
                   .MaxAllocation = 12 * GiB,
                   .Part = PartFacts{.PCIId = 0xe20b,
                                     .IPVersion = packIP(20, 1, 0),
                                     .ClockMHz = 2850,
                                     .Slices = 5,
                                     .CoresPerSlice = 4,
                                     .UnitsPerCore = 8,
                                     .ThreadsPerUnit = 8,
                                     .SIMDWidth = 16,
                                     .MaxGroupSize = 1024,
                                     .LocalMemorySize = 128 * KiB,
                                     .Timer = {19'200'000, 64, 64},
                                     .PagesOnDemand = true}}},
    {"max1550", 13, MaxGroups,
     ImitatedCards{.Count = 2,
                   .WithFP64 = 2,
                   .Tiles = 2,
                   .MemorySize = 64 * GiB,
                   .MaxAllocation = 64 * GiB,
                   .Part = PartFacts{.PCIId = 0x0bd5,
                                     .IPVersion = packIP(12, 60, 7),
                                     .ClockMHz = 1600,
                                     .Slices = 4,
                                     .CoresPerSlice = 16,
                                     .UnitsPerCore = 8,
                                     .ThreadsPerUnit = 8,
                                     .SIMDWidth = 16,
                                     .MaxGroupSize = 1024,
                                     .LocalMemorySize = 128 * KiB,
                                     .Timer = {12'500'000, 36, 32},
                                     .HasImages = false}}},
};

} // namespace

llvm::ArrayRef<Profile> profiles() { return Profiles; }

} // namespace zep
