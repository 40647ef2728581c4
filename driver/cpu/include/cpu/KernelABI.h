//===- KernelABI.h - Between generated code and the run time ----*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The code generator and the run time of the CPU back end share only this
// header.
//
//===----------------------------------------------------------------------===//

#ifndef ZEP_CPU_KERNELABI_H
#define ZEP_CPU_KERNELABI_H

#include <algorithm>
#include <array>
#include <cstdint>

namespace zep::cpu {

constexpr std::array<uint32_t, 3> SubgroupSizes{8, 16, 32};
/// The default is large, since programs that were written for GPUs count on 16
/// lanes or more.
constexpr uint32_t DefaultSubgroupSize = 32;

constexpr uint32_t MaxGroupSize = 1024;

/// Returns the number of items in the largest group of a kernel that requires
/// the group size \p Required, which is zeros if any size will do.
inline uint64_t largestGroup(const std::array<uint32_t, 3> &Required) {
  uint64_t Items = 1;
  for (uint32_t Size : Required)
    Items = std::min<uint64_t>(Items * Size, MaxGroupSize);
  return Items ? Items : MaxGroupSize;
}

/// The alignment of local memory, of the argument block and of item storage.
constexpr uint32_t BlockAlignment = 128;

/// What generated code knows about the group that it runs. The run time does
/// not change it while the group runs.
struct Group {
  uint32_t Id[3], Count[3], Size[3];
  uint32_t SubgroupSize;
  uint64_t GlobalOffset[3];
  char *Local, *LocalEnd;
  /// The range that holds all stacks, and the storage of the item arrays.
  char *Private, *PrivateEnd;
  void *PrintfBuffer;
  uint64_t *GridCounter;
  uint32_t ClockMHz;
};

/// Runs every item of a group. \p Arguments holds each argument at its own
/// alignment. An argument in local memory is a 64-bit offset from Group::Local.
/// \p Storage has KernelPlan::StorageBytes.
using GroupFunction = void(const Group *, const void *Arguments, void *Storage);

/// Runs one item, on a fiber.
using ItemFunction = void(const Group *, uint32_t X, uint32_t Y, uint32_t Z,
                          const void *Arguments);

enum class Schedule : uint64_t {
  Loops,  ///< A loop over the items from each barrier to the next.
  Steps,  ///< One loop, which takes each item to its own next barrier.
  Fibers, ///< A stack for each item.
};

/// Tells the run time how to run a kernel. An object file defines the plan
/// under the kernel's symbol and PlanSuffix, and the function to call under the
/// symbol and EntrySuffix. That function is an ItemFunction for
/// Schedule::Fibers, and a GroupFunction otherwise.
struct KernelPlan {
  Schedule Kind;
  uint64_t SubgroupSize;
  /// The size of the kernel's local variables, which start at Group::Local.
  uint64_t LocalBytes;
  /// The size of the item arrays, for a group of the largest size.
  uint64_t StorageBytes;
  /// An amount of stack that is enough unless Unbounded is set.
  uint64_t FrameBytes;
  /// Whether recursion, indirect calls or dynamic allocas may need more stack.
  uint64_t Unbounded;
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

/// The functions of the run time that generated code calls. Barrier and all
/// later ones must be called on a fiber. A *site* is a number that identifies a
/// call.
enum class Service {
  Fail, ///< void (i32 Fault), noreturn
  /// void (i64 Bytes): fails unless the stack has room for Bytes and
  /// FrameBytes.
  CheckStack,
  Parted,  ///< void (): a group's items have stopped at different barriers.
  Clock,   ///< As Primitive::Nanoseconds.
  Barrier, ///< void (i32 Site)
  Yield,   ///< void (): the item waits for another to write to memory.
  Shuffle, ///< As Primitive::SubgroupShuffle.
  Ballot,  ///< i32 (i32 Mask, i32 Vote)
  /// i32 (i32 Site): returns the mask of the lanes that reach the site
  /// together. Sites are numbered in program order, and the lanes that are
  /// furthest behind run first.
  Converge,
  Enter, ///< void (i32 Site): a call that may Converge begins.
  /// void (): the call that Enter announced has returned.
  Leave,
  /// void (i32 Site): acts as Converge if strict mode runs the lanes in
  /// lockstep, and otherwise does nothing.
  Step,
};
constexpr std::array ServiceNames = {
    "zep.cpu.fail",    "zep.cpu.check_stack", "zep.cpu.parted",
    "zep.cpu.clock",   "zep.cpu.barrier",     "zep.cpu.yield",
    "zep.cpu.shuffle", "zep.cpu.ballot",      "zep.cpu.converge",
    "zep.cpu.enter",   "zep.cpu.leave",       "zep.cpu.step"};
using ServiceTable = std::array<void *, ServiceNames.size()>;

} // namespace zep::cpu

#endif
