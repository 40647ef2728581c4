//===- Xe.h - The ABI of Linux's xe driver ----------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Debian 12 has no drm/xe_drm.h, so this declares the part that we answer.
// test/Simulator/abi.cpp compares the two. Structs end with their last member
// that matters here.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_SIMULATOR_XE_H
#define OFFLOAD_SIMULATOR_XE_H

#include <cstdint>

namespace offload::simulator::xe {

/// The number of an ioctl, without its direction and size.
enum Request : unsigned {
  GetVersion = 0x00,
  CloseBuffer = 0x09,
  ExportBuffer = 0x2D,
  ImportBuffer = 0x2E,
  QueryDevice = 0x40,
  CreateBuffer,
  GetMapOffset,
  CreateSpace,
  DestroySpace,
  Bind,
  CreateQueue,
  DestroyQueue,
  GetQueueProperty,
  Execute,
  AwaitFence,
  Advise = 0x4C,
  SetQueueProperty = 0x4E
};

struct Version {
  int Major, Minor, Patch;
  uint64_t NameLength;
  char *Name;
};
struct Prime {
  uint32_t Handle, Flags;
  int32_t File;
};

struct Query {
  enum Kind : uint32_t {
    Engines,
    Regions,
    Config,
    Tiles,
    Firmware,
    Topology,
    Clock,
    Microcode
  };
  uint64_t Extensions;
  Kind What;
  uint32_t Size;
  void *Data;
};

struct Engine {
  enum : uint16_t { Render, Copy, Compute = 4 };
  uint16_t Class, Instance, Tile, Pad;
};
struct EngineEntry {
  Engine Id;
  uint64_t Reserved[3];
};
struct Region {
  uint16_t IsOnDevice, Instance;
  uint32_t PageSize;
  uint64_t Size, Used, VisibleSize, VisibleUsed, Reserved[6];
};
struct Config {
  enum { HasDeviceMemory = 1, HasLowLatency = 2, HasSystemMemory = 4 };
  uint64_t Id, Flags, Alignment, AddressBits, MaxPriority;
};
struct Tile {
  uint16_t Type, TileId, GtId, Pad[3];
  uint32_t ClockHz;
  uint64_t NearRegions, FarRegions;
  uint16_t Version[4];
  uint64_t Reserved[7];
};
struct Topology {
  enum : uint16_t {
    GeometryCores = 1,
    ComputeCores,
    CacheBanks,
    Simd8Units,
    Simd16Units
  };
  uint16_t Tile, Type;
  uint32_t Bytes;
  uint64_t Mask;
};
struct Clock {
  Engine Id;
  int32_t HostClock;
  uint32_t Bits;
  uint64_t Ticks, HostTime, HostDelta;
};

struct NewBuffer {
  uint64_t Extensions, Size;
  uint32_t Regions, Flags, Space, Handle;
};
struct MapOffset {
  uint64_t Extensions;
  uint32_t Handle, Flags;
  uint64_t Offset;
};
struct NewSpace {
  uint64_t Extensions;
  uint32_t Flags, Id;
};

struct Sync {
  enum : uint32_t { UserFence = 2 };
  uint64_t Extensions;
  uint32_t Type, Flags;
  uint64_t Address, Value, Reserved[2];
};
struct BindOperation {
  enum Kind : uint32_t { Map, Unmap, MapHost, Prefetch = 4 };
  enum {
    ReadOnly = 1,
    Immediate = 2,
    Dumpable = 8,
    MirrorsHost = 32,
    ResetsAdvice = 64,
    Decompress = 128
  };
  uint64_t Extensions;
  uint32_t Handle, Caching;
  uint64_t Offset, Size, Address;
  Kind What;
  uint32_t Flags;
  uint64_t Reserved[4];
};
struct Binding {
  uint64_t Extensions;
  uint32_t Space, Queue, Pad, Count;
  union {
    BindOperation One;
    BindOperation *Several;
  };
  uint32_t Pad2, NumSyncs;
  Sync *Syncs;
};

struct NewQueue {
  uint64_t Extensions;
  uint16_t Width, NumPlacements;
  uint32_t Space, Flags, Id;
  Engine *Engines;
};
struct QueueProperty {
  uint64_t Extensions;
  uint32_t Queue, Property;
  uint64_t Value;
};
struct Execution {
  uint64_t Extensions;
  uint32_t Queue, NumSyncs;
  Sync *Syncs;
  uint64_t Address;
  uint16_t NumBatches;
};
struct FenceWait {
  enum { Absolute = 1 };
  uint64_t Extensions;
  uint64_t *Address;
  uint16_t Comparison, Flags;
  uint32_t Pad;
  uint64_t Value, Mask;
  int64_t Timeout;
  uint32_t Queue;
};

} // namespace offload::simulator::xe

#endif
