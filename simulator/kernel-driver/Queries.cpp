//===- Queries.cpp - What the device says of itself -----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "kernel-driver/Queries.h"
#include "common/Bits.h"
#include "common/Report.h"
#include "common/Settings.h"

#include <unistd.h>

using namespace llvm;

namespace offload::simulator {

template <typename T> static std::string toBytes(ArrayRef<T> Items) {
  return {reinterpret_cast<const char *>(Items.data()),
          Items.size() * sizeof(T)};
}

/// Most answers are a count, and then so many entries.
template <typename T> static std::string toList(const std::vector<T> &Items) {
  return toBytes<uint64_t>(Items.size()) + toBytes<T>(Items);
}

static uint32_t getPageSize(bool IsOnDevice) {
  return IsOnDevice ? 65536 : 4096;
}

uint64_t getRegionSize(unsigned Region) {
  return Region ? getPart().MemoryGiB << 30
                : sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
}

static std::string describeEngines(const Part &Gpu) {
  std::vector<xe::EngineEntry> Engines;
  for (uint16_t Tile = 0; Tile < Gpu.Tiles; ++Tile) {
    if (Gpu.HasRenderEngine)
      Engines.push_back({{xe::Engine::Render, 0, Tile}});
    for (uint16_t Instance = 0; Instance < Gpu.CopyEngines; ++Instance)
      Engines.push_back({{xe::Engine::Copy, Instance, Tile}});
    Engines.push_back({{xe::Engine::Compute, 0, Tile}});
  }
  return toList(Engines);
}

static std::string describeRegions(ArrayRef<uint64_t> Used) {
  std::vector<xe::Region> Regions;
  for (auto [Index, Bytes] : enumerate(Used)) {
    uint64_t Size = getRegionSize(Index);
    Regions.push_back({Index > 0, uint16_t(Index), getPageSize(Index), Size,
                       Bytes, Index ? Size : 0});
  }
  return toList(Regions);
}

static std::string describeConfig(const Part &Gpu) {
  uint64_t Flags =
      xe::Config::HasLowLatency |
      (Gpu.MemoryGiB ? xe::Config::HasDeviceMemory : 0) |
      (getSettings().SystemMemory ? xe::Config::HasSystemMemory : 0);
  xe::Config Config = {uint64_t(Gpu.Revision) << 16 | Gpu.DeviceId, Flags,
                       getPageSize(Gpu.MemoryGiB), Gpu.Arch.AddressBits,
                       /*MaxPriority=*/1};
  return toBytes<uint64_t>(sizeof(Config) / 8) + toBytes<xe::Config>(Config);
}

static std::string describeTiles(const Part &Gpu, unsigned NumRegions) {
  std::vector<xe::Tile> Tiles;
  for (uint16_t Tile = 0; Tile < Gpu.Tiles; ++Tile) {
    uint64_t Near = Gpu.MemoryGiB ? 2 << Tile : 1;
    Tiles.push_back({.TileId = Tile,
                     .GtId = Tile,
                     .ClockHz = Gpu.ClockHz,
                     .NearRegions = Near,
                     .FarRegions = maxUIntN(NumRegions) & ~Near});
    copy(Gpu.GraphicsVersion, Tiles.back().Version);
  }
  return toList(Tiles);
}

/// The firmware's table: a key, a length and a value for each fact.
static std::string describeFirmware(const Part &Gpu) {
  enum : uint32_t {
    Slices = 1,
    DualCores,
    UnitsPerDualCore,
    MemoryChannels = 10,
    MemoryType,
    ThreadsPerUnit = 15,
    RenderEngines = 23,
    ComputeEngines,
    ContextSaveMiB = 62,
    CacheBankKiB = 64,
    LocalKiBPerDualCore,
    Cores = 70,
    UnitsPerCore,
    LocalKiBPerCore = 73
  };
  const uint32_t Facts[][3] = {{Slices, 1, Gpu.Slices},
                               {DualCores, 1, Gpu.Cores},
                               {UnitsPerDualCore, 1, Gpu.UnitsPerCore},
                               {MemoryChannels, 1, 12},
                               {MemoryType, 1, Gpu.MemoryType},
                               {ThreadsPerUnit, 1, Part::ThreadsPerUnit},
                               {RenderEngines, 1, Gpu.HasRenderEngine},
                               {ComputeEngines, 1, 1},
                               {ContextSaveMiB, 1, 8},
                               {CacheBankKiB, 1, Gpu.CacheBankKiB},
                               {LocalKiBPerDualCore, 1, Gpu.LocalMemoryKiB},
                               {Cores, 1, Gpu.Cores},
                               {UnitsPerCore, 1, Gpu.UnitsPerCore},
                               {LocalKiBPerCore, 1, Gpu.LocalMemoryKiB}};
  return toBytes(ArrayRef(Facts));
}

static std::string describeTopology(const Part &Gpu) {
  std::vector<xe::Topology> Masks;
  for (uint16_t Tile = 0; Tile < Gpu.Tiles; ++Tile) {
    auto Add = [&](uint16_t Type, unsigned Count) {
      Masks.push_back({Tile, Type, sizeof(uint64_t), maxUIntN(Count)});
    };
    Add(xe::Topology::GeometryCores, Gpu.HasRenderEngine ? Gpu.Cores : 0);
    Add(xe::Topology::ComputeCores, Gpu.Cores);
    Add(xe::Topology::CacheBanks, Gpu.CacheBanks);
    Add(Gpu.Arch.RegisterBytes == 64 ? xe::Topology::Simd16Units
                                     : xe::Topology::Simd8Units,
        Gpu.UnitsPerCore);
  }
  return toBytes<xe::Topology>(Masks);
}

static std::string describeClock(const Part &Gpu, const xe::Query &Asked) {
  xe::Clock Reading = Asked.Size ? loadAs<xe::Clock>(Asked.Data)
                                 : xe::Clock{.HostClock = CLOCK_MONOTONIC_RAW};
  if (Reading.HostClock != CLOCK_MONOTONIC_RAW)
    stopAtUnknown("a query for the host's clock " + Twine(Reading.HostClock));
  Reading.Bits = Gpu.Arch.ClockBits;
  Reading.HostTime = readHostClock();
  Reading.Ticks = readGpuClock(Reading.HostTime) & maxUIntN(Reading.Bits);
  return toBytes<xe::Clock>(Reading);
}

int answerQuery(xe::Query &Asked, ArrayRef<uint64_t> Used) {
  const Part &Gpu = getPart();
  std::string Answer;
  switch (Asked.What) {
  case xe::Query::Engines:
    Answer = describeEngines(Gpu);
    break;
  case xe::Query::Regions:
    Answer = describeRegions(Used);
    break;
  case xe::Query::Config:
    Answer = describeConfig(Gpu);
    break;
  case xe::Query::Tiles:
    Answer = describeTiles(Gpu, Used.size());
    break;
  case xe::Query::Firmware:
    Answer = describeFirmware(Gpu);
    break;
  case xe::Query::Topology:
    Answer = describeTopology(Gpu);
    break;
  case xe::Query::Clock:
    Answer = describeClock(Gpu, Asked);
    break;
  case xe::Query::Microcode:
    return ENODEV;
  default:
    stopAtUnknown("the device query " + Twine(Asked.What));
  }
  // The driver asks twice, and first only for the size.
  if (Asked.Size && Asked.Size != Answer.size())
    return EINVAL;
  if (Asked.Size)
    copy(Answer, static_cast<char *>(Asked.Data));
  Asked.Size = Answer.size();
  return 0;
}

} // namespace offload::simulator
