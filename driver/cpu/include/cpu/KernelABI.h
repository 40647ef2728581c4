//===- KernelABI.h - Between generated code and the run time ----*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The two halves of the CPU back end are in different libraries, so only
// standard C++ types appear here.
//
//===----------------------------------------------------------------------===//

#ifndef ZEP_CPU_KERNELABI_H
#define ZEP_CPU_KERNELABI_H

#include "ProgramInfo.h"

#include <algorithm>

namespace zep::cpu {

constexpr std::array<uint32_t, 3> SubgroupSizes{8, 16, 32};
/// Programs that were written for GPUs count on 16 or more.
constexpr uint32_t DefaultSubgroupSize = 32;

constexpr uint32_t MaxGroupSize = 1024;

/// The most items that a group of \p Kernel can have.
inline uint64_t largestGroup(const compiler::KernelInfo &Kernel) {
  uint64_t Items = 1;
  for (uint32_t Size : Kernel.RequiredGroupSize)
    Items = std::min<uint64_t>(Items * Size, MaxGroupSize);
  return Items ? Items : MaxGroupSize;
}

/// Of local memory, the argument block and item storage.
constexpr uint32_t BlockAlignment = 128;

/// What generated code knows of the group that it runs. Constant meanwhile.
struct Group {
  uint32_t Id[3], Count[3], Size[3];
  uint32_t SubgroupSize;
  uint64_t GlobalOffset[3];
  char *Local, *LocalEnd;
  /// All stacks, and item storage.
  char *Private, *PrivateEnd;
  void *PrintfBuffer;
  uint64_t *GridCounter;
};

/// Runs every item of a group. \p Arguments has each argument at its own
/// alignment, and a local one as its 64-bit offset from Group::Local.
using GroupFunction = void(const Group *, const void *Arguments, void *Storage);

/// Runs one item, on a fiber.
using ItemFunction = void(const Group *, uint32_t X, uint32_t Y, uint32_t Z,
                          const void *Arguments);

enum class Schedule : uint64_t {
  Loops,  ///< A loop over the items from each barrier to the next.
  Steps,  ///< One loop, which takes each item to its own next barrier.
  Fibers, ///< A stack for each item.
};

/// How to run a kernel. The object has one under its Symbol plus PlanSuffix,
/// and the function under its Symbol plus EntrySuffix.
struct KernelPlan {
  Schedule Kind;
  uint64_t SubgroupSize;
  uint64_t LocalBytes;   ///< Of its variables, from Group::Local on.
  uint64_t StorageBytes; ///< For a group of the largest size.
  uint64_t FrameBytes;   ///< Stack that is enough without recursion.
  uint64_t Unbounded;    ///< Whether it may need more stack than that.
};
constexpr char PlanSuffix[] = ".plan", EntrySuffix[] = ".entry";

enum class Fault : uint32_t {
  None,
  Trap,
  Unreachable,
  NullCall,
  StackOverflow,
  ForeignBarrier,
  Deadlock,
  NoMemory,
  DifferentBarriers,
  SpinLock,
};

/// The run time's functions that generated code calls. Those from Barrier on
/// need a fiber.
enum class Service {
  Fail,       ///< void (i32 Fault), noreturn
  CheckStack, ///< void (i64 Bytes): fails unless these and FrameBytes are left.
  Parted,     ///< void (): a group's items have stopped at different barriers.
  Barrier,    ///< void (i32 Site)
  Yield,      ///< void (): the item waits for another to write to memory.
  Shuffle,    ///< As Primitive::SubgroupShuffle.
  Ballot,     ///< i32 (i32 Mask, i32 Vote)
  /// i32 (i32 Site): the lanes that are here. Sites are numbered in program
  /// order, and the lanes that are furthest behind go first.
  Converge,
  Enter, ///< void (i32 Site): a call that may Converge begins.
  Leave, ///< void (): it has returned.
  Step,  ///< void (i32 Site): as Converge in lock step, and otherwise nothing.
};
constexpr std::array ServiceNames = {
    "zep.cpu.fail",    "zep.cpu.check_stack", "zep.cpu.parted",
    "zep.cpu.barrier", "zep.cpu.yield",       "zep.cpu.shuffle",
    "zep.cpu.ballot",  "zep.cpu.converge",    "zep.cpu.enter",
    "zep.cpu.leave",   "zep.cpu.step"};
using ServiceTable = std::array<void *, ServiceNames.size()>;

/// An object in memory, until it is destroyed. Thread-safe.
class LoadedObject {
public:
  virtual ~LoadedObject() = default;
  /// Null if there is no such symbol.
  virtual void *find(const std::string &Symbol) = 0;
};

} // namespace zep::cpu

extern "C" {
/// Makes an object file for this machine, or appends to \p Log why it cannot.
bool zepCompileForCPU(const zep::compiler::Program &Program,
                      std::string &Object, std::string &Log);

/// The caller owns the result. Null on failure, with the cause in \p Log.
zep::cpu::LoadedObject *zepLoadForCPU(std::string_view Object,
                                      const zep::cpu::ServiceTable &Services,
                                      std::string &Log);
}

#endif
