//===- DeviceABI.h - What host and device runtime agree on ------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// libomptarget, the link step and the device runtime compile this header.
// Addresses are 64-bit integers.
//
// A launch. A team is a work group and a thread is a work item, both along x.
// Generic mode needs no extra threads, and any group size up to 1024 works. The
// parameters of a kernel are:
//   1. A LaunchEnvironment in device memory, or null if the kernel's
//      ReductionDataSize is 0.
//   2. The region's arguments, 8 bytes each.
//   3. Only if the kernel has one more parameter: the dynamic group memory of
//      llvm_omp_target_dynamic_shared_alloc, of at least one byte, or that of
//      TeamMemorySuffix.
// Kernels follow pointers that are not arguments, to all kinds of memory.
//
// The variables named below are in an image only if its code uses them. The
// host sets those that it finds, before the first kernel or constructor runs.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_OPENMP_DEVICE_ABI_DEVICEABI_H
#define OFFLOAD_OPENMP_DEVICE_ABI_DEVICEABI_H

#include <stdint.h>

namespace ompabi {

//===-- Kernels -----------------------------------------------------------===//

enum class ExecutionMode : uint8_t {
  /// One thread of each team runs the code outside parallel regions.
  Generic = 1,
  /// All threads run all code.
  SPMD = 2,
  /// `ompx_bare`. The kernel still has the first parameter.
  Bare = 0,
};

/// What the link step asks of each launch of a kernel.
enum LaunchRule : uint32_t {
  /// Teams times threads must not exceed MaxLeague, because a loop steps by
  /// that product in 32 bits.
  BoundedLeague = 1 << 30,
  /// If OnCPUConstant is set, each team must have exactly one thread.
  OneThreadOnCPU = 1 << 29,
  /// The kernel has one thread parameter, which is the `num_threads` of all its
  /// regions. If that is positive, a team must have no more threads.
  NoIdleThreads = 1 << 28,
  /// The program cannot tell how many threads a team has, so a team may be
  /// smaller than its `thread_limit`.
  AnyTeamSize = 1 << 27,
};
constexpr uint64_t MaxLeague = 1ULL << 31;

/// The ID of a boolean specialization constant, which the host sets for a
/// device that is a CPU. It selects the shape of loops.
constexpr uint32_t OnCPUConstant = 0;

/// The constant `<kernel>_kernel_environment`, as clang lays it out. A bound
/// below 1 is no bound.
struct KernelEnvironment {
  uint8_t UseGenericStateMachine;
  uint8_t MayUseNestedParallelism;
  ExecutionMode Mode;
  /// The link step raises this to the largest constant `num_threads`.
  int32_t MinThreads;
  /// The link step makes this 1 if further threads would have nothing to do.
  int32_t MaxThreads;
  int32_t MinTeams;
  int32_t MaxTeams;
  /// The bytes of one team's record in a reduction across teams.
  int32_t ReductionDataSize;
  /// LaunchRule bits. The low bits hold a length of clang's, which is unused.
  uint32_t Rules;
  uint64_t Ident;
  uint64_t DynamicEnvironment;
};
constexpr char KernelEnvironmentSuffix[] = "_kernel_environment";

/// `<kernel>_thread_parameters` is a uint64_t with a bit for each parameter of
/// the kernel whose low 32 bits are a region's `num_threads`. It exists only if
/// there is such a parameter.
constexpr char ThreadParametersSuffix[] = "_thread_parameters";

/// The front end gives this attribute to a kernel's parameter that is a
/// `restrict` pointer, if no other parameter can be based on that pointer.
constexpr char RestrictAttribute[] = "omp-restrict";

/// `<kernel>_light_parameters` is a uint64_t with a bit for each *light*
/// parameter of the kernel. That is a pointer through which a whole launch
/// makes only a few plain loads and stores, so it may point to pinned host
/// memory on any device. The variable exists only if there is such a parameter.
///
/// Bit 0 stands for no parameter. It says that the other bits hold only for a
/// launch of one team.
constexpr char LightParametersSuffix[] = "_light_parameters";

/// A kernel whose team size is known only at the launch may have a copy,
/// `<kernel>_wide`. The copy accepts MaxTeamSize threads, and so may get fewer
/// registers for each.
constexpr char WideKernelSuffix[] = "_wide";
constexpr int32_t MaxTeamSize = 1024;

/// A kernel whose team variables need more group memory than every device has
/// comes with `<kernel>_team_memory`, a uint64_t. It takes that many bytes as
/// its dynamic group memory. If the device lacks them, the host runs the copy
/// `<kernel>_heap`, which uses the heap instead.
constexpr char TeamMemorySuffix[] = "_team_memory";
constexpr char HeapKernelSuffix[] = "_heap";

/// In the module for devices without double, a uint32_t `<kernel>_needs_double`
/// stands for each kernel that was left out. It is not 0 if the kernel uses
/// variables on the device, so that the host cannot run the region instead.
constexpr char OmittedKernelSuffix[] = "_needs_double";

/// The head of a block that one launch at a time may use. The teams' records
/// follow it. The host zeroes the head once: each kernel leaves it zero, so the
/// block can serve the next launch as it is.
///
/// The last team to finish combines all records, so a kernel with a reduction
/// does best with about as many teams as the device can hold at once.
struct alignas(128) LaunchEnvironment {
  uint32_t FinishedTeams;
};

constexpr uint64_t launchEnvironmentSize(const KernelEnvironment &Kernel,
                                         uint64_t NumTeams) {
  return sizeof(LaunchEnvironment) + NumTeams * Kernel.ReductionDataSize;
}

//===-- Variables that the host sets --------------------------------------===//

struct DeviceEnvironment {
  int32_t DeviceNum;
  /// Also the number of the initial device.
  int32_t NumDevices;
  /// For omp_get_num_procs.
  int32_t NumProcessors;
  /// OMP_NUM_TEAMS and OMP_TEAMS_THREAD_LIMIT, or 0.
  int32_t NumTeams;
  int32_t TeamsThreadLimit;
};
constexpr char DeviceEnvironmentName[] = "__omp_rtl_device";

/// A uint32_t: whether OMP_CANCELLATION is on.
constexpr char CancellationName[] = "__omp_rtl_cancellation";

/// A uint32_t: how many cycles the device's cores count in a microsecond, or 0.
constexpr char ClockRateName[] = "__omp_rtl_clock_mhz";

/// One heap serves all images of a device.
struct HeapEnvironment {
  /// Device memory of heapStorageSize(Size) bytes, aligned to 16. The host
  /// zeroes the header once. Its first 8 bytes are not 0 if a block is in use.
  uint64_t Base;
  /// LIBOMPTARGET_HEAP_SIZE, up to MaxHeapSize.
  uint64_t Size;
  /// LIBOMPTARGET_STACK_SIZE: how much of the heap one thread may hold for
  /// local variables that other threads can see, and how much for recursion.
  uint64_t StackSize;
};
constexpr char HeapEnvironmentName[] = "__omp_rtl_heap";
constexpr uint64_t HeapHeaderSize = 32 << 10;
constexpr uint64_t MaxHeapSize = 32ULL << 30;

/// A map of 64-bit words follows a heap's blocks, with a bit for each 16 bytes
/// and two more.
constexpr uint64_t heapMapWords(uint64_t Size) { return Size / 16 / 64 + 2; }
constexpr uint64_t heapStorageSize(uint64_t Size) {
  return HeapHeaderSize + Size + heapMapWords(Size) * sizeof(uint64_t);
}

/// An array with the address of each variable that another image may define
/// too. Code reaches them through it, and the host may redirect an entry.
constexpr char SharedVariablesName[] = "__omp_shared_variables";
/// The names of the variables in that array, each with a final null. An empty
/// name stands for the C++ guard of the variable before it.
constexpr char SharedVariableNamesName[] = "__omp_shared_variable_names";

/// Where the image's executable or shared library lies on the host.
struct HostObject {
  uint64_t Begin;
  uint64_t End;
};
constexpr char HostObjectName[] = "__omp_rtl_host_object";

/// Translates the host's addresses of `declare target indirect` functions, and
/// of the slots of virtual tables.
struct IndirectCallTable {
  struct Entry {
    uint64_t Host;
    uint64_t Device;
  };
  /// Entries in device memory, sorted by Host.
  uint64_t Entries;
  uint64_t Count;
};
constexpr char IndirectCallTableName[] = "__omp_rtl_indirect_calls";

//===-- printf ------------------------------------------------------------===//

/// Kernels append a record for each call to a ring in host memory. The host
/// formats them after each wait for a kernel. A place counts words from the
/// first that was ever written. A record has:
///   1. getRecordStamp of its place, which is written last.
///   2. Its number of words.
///   3. The OutputStream, or whatever else the program has passed for it.
///   4. The format with its null, and then what each conversion takes: 8 bytes
///      for each `*` and for a number, 16 for a long double, or the text of a
///      `%s` with a null.
struct OutputRing {
  /// The place up to which the host has printed.
  uint64_t Printed;
  /// Not 0 if a record was dropped for want of room.
  uint64_t Overflowed;
  // The words follow.
};

/// In device memory, which has the atomics that host memory may lack. The host
/// zeroes it once.
struct OutputCounters {
  /// The words of all records that found room, and of those that are just
  /// checking for room.
  uint64_t Claimed;
  /// The place of the next record.
  uint64_t Next;
};

/// One ring serves all images of a device.
struct OutputEnvironment {
  uint64_t Ring;
  uint64_t Counters;
  /// The number of words in the ring, a power of two.
  uint64_t NumWords;
};
constexpr char OutputEnvironmentName[] = "__omp_rtl_output";

/// No program prints this number by chance, so the ring need not be cleared.
constexpr uint64_t getRecordStamp(uint64_t Place) {
  return (Place + 1) * 0xd6e8feb86659fd93 ^ 0x5bd1e9955bd1e995;
}

/// The values of `stdout` and `stderr` on the device.
enum OutputStream : uint64_t { StandardOutput = 1, StandardError = 2 };

//===-- Errors ------------------------------------------------------------===//

/// Zeroed host memory that kernels can write. The host reads it after each wait
/// for a kernel, also after one that failed: a thread stops by trapping. It
/// also looks now and then, since a kernel that cannot trap may never end.
struct DeviceReport {
  /// Not 0 once Message is complete. Print it and end the program.
  uint32_t Failed;
  /// Not 0 once malloc or omp_alloc has returned null for want of heap. Warn
  /// once, and name LIBOMPTARGET_HEAP_SIZE.
  uint32_t HeapExhausted;
  /// Cause and remedy, with a final null and no newline.
  char Message[1016];
  /// Not 0 once a parallel region has asked for this many threads, in a team
  /// whose size the host chose too small. Warn once.
  uint32_t ThreadsWanted;
};
/// A uint64_t that holds the DeviceReport's address.
constexpr char DeviceReportName[] = "__omp_rtl_report";

} // namespace ompabi

#endif
