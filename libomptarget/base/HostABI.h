//===- HostABI.h - What clang and libomp pass and expect --------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// This file and HostABI.cpp are the one place for the layouts and versions of
// the compiler's ABI. They use LLVM's definitions where its installed headers
// have any, and declare the other structs themselves.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_LIBOMPTARGET_BASE_HOSTABI_H
#define OFFLOAD_LIBOMPTARGET_BASE_HOSTABI_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Frontend/OpenMP/OMPConstants.h"

#include <cstddef>
#include <cstdint>

namespace llvm::offloading {
// Its header includes most of LLVM's IR, so only HostABI.cpp reads it.
struct EntryTy;
} // namespace llvm::offloading

namespace omptarget {

/// The status that most entry points return.
constexpr int Success = 0, Failure = ~0;

/// libomp's ident_t. `Source` is ";file;function;line;column;;".
struct Ident {
  int32_t Reserved[4];
  const char *Source;
};

/// What an llvm::offloading::EntryTy says about one symbol of an executable or
/// shared library.
struct OffloadEntry {
  enum KindTy {
    Kernel,
    /// A `declare target` variable.
    Variable,
    /// A pointer through which device code reaches a `link` variable, or any
    /// variable under `requires unified_shared_memory`.
    VariableReference,
    IndirectFunction,
    VTable,
    /// No symbol: `Name` is the identity of a library's exported device code.
    Identity,
    /// A FortranRuntime.
    FortranFunctions,
    /// No symbol: `Data` has the flags of the `requires` directives.
    Requirements
  };

  KindTy Kind;
  const char *Name;
  char *Address;
  uint64_t Size;
  uint64_t Data;
};

/// The flag of `requires unified_shared_memory`.
constexpr uint64_t RequiresSharedMemory = 0x8;

/// One image, which is the device code for one kind of device.
struct ImageDescriptor {
  const char *Begin, *End;
  const llvm::offloading::EntryTy *EntriesBegin, *EntriesEnd;
};

/// What an executable or shared library passes to __tgt_register_lib.
struct BinaryDescriptor {
  /// Skips the entries of other languages, such as CUDA.
  void forEachEntry(llvm::function_ref<void(const OffloadEntry &)> Visit) const;

  int32_t NumImages;
  const ImageDescriptor *Images;
  const llvm::offloading::EntryTy *EntriesBegin, *EntriesEnd;
};

/// The flags of a list item. LLVM's header describes most of them. Also:
/// - With OMP_MAP_PTR_AND_OBJ, the base is the address of a pointer that is to
///   be attached to the item.
/// - An OMP_MAP_ATTACH item maps no storage. Its base is the address of a
///   pointer that is to be attached to the mapping of the item's first byte.
/// - An OMP_MAP_NON_CONTIG item points to StridedDimensions, and its size is
///   their number.
using MapType = llvm::omp::OpenMPOffloadMappingFlags;
using enum MapType;
LLVM_ENABLE_BITMASK_ENUMS_IN_NAMESPACE();

/// The OMP_MAP_MEMBER_OF field holds one more than the index of the item that
/// an item is a member of.
constexpr unsigned MemberOfShift = 48;
constexpr uint16_t getParentIndex(MapType Type) {
  return (uint64_t(Type) >> MemberOfShift) - 1;
}
constexpr MapType makeMemberOf(uint64_t ParentIndex) {
  return MapType((ParentIndex + 1) << MemberOfShift);
}

// clang never sets these flags. expandClauses gives the first two to the hints
// of MapHintABI.h, and the others to items that the runtime adds.
constexpr MapType MapStructHint{0x10000000};
constexpr MapType MapPointerGraph{0x20000000};
/// The item is a pointer that is attached if its target is mapped.
constexpr MapType MapMemberPointer{0x40000000};
/// The item is a struct that is only mapped if a region needs a pointer in it.
constexpr MapType MapIfNeeded{0x80000000};

/// One dimension of a strided array section. clang appends an extra dimension,
/// whose stride is the size of an element.
struct StridedDimension {
  /// The lower bound, in elements of this dimension.
  uint64_t Offset;
  uint64_t Count;
  /// The distance between two elements of the section, in bytes.
  uint64_t Stride;
};

/// The function that clang generates for a `declare mapper`. It calls
/// __tgt_push_mapper_component for each part of a list item.
using Mapper = void (*)(void *Handle, void *Base, void *Begin, int64_t Size,
                        MapType Type, const char *Name);

/// The data clauses of a construct, as parallel arrays.
struct Clauses {
  int32_t Count;
  char **Bases;
  char **Begins;
  const int64_t *Sizes;
  const MapType *Types;
  /// Each name is ";name;file;line;column;;". The array is null in a program
  /// without debug information.
  const char *const *Names;
  /// The array is null if no item has a mapper.
  const Mapper *Mappers;
};

/// What a region's clauses ask for. The runtime chooses each size that is below
/// 1.
struct LaunchRequest {
  int32_t Teams[3] = {};
  int32_t Threads[3] = {};
  /// The iterations of the `distribute` loop, or 0 if they are not known.
  uint64_t TripCount = 0;
  /// The bytes of dynamic group memory for each team.
  uint32_t GroupMemory = 0;
  /// Whether the kernel's first parameter is an ompabi::LaunchEnvironment.
  bool HasEnvironmentParameter = true;
  bool NoWait = false;
};

/// The last argument of __tgt_target_kernel.
struct KernelArguments {
  static constexpr uint64_t NoWaitFlag = 1;

  /// \p TeamsX and \p ThreadsX are the call's other arguments. \p TeamsX is -1
  /// for a region without `teams`. An unknown version ends the program.
  LaunchRequest getRequest(int32_t TeamsX, int32_t ThreadsX) const;
  Clauses getClauses() const {
    return {Count, Bases, Begins, Sizes, Types, Names, Mappers};
  }

  uint32_t Version;
  int32_t Count;
  char **Bases;
  char **Begins;
  const int64_t *Sizes;
  const MapType *Types;
  const char *const *Names;
  const Mapper *Mappers;
  uint64_t TripCount;
  // Version 1 ends here.
  uint64_t Flags;
  int32_t Teams[3];
  int32_t Threads[3];
  uint32_t GroupMemory;
};

/// This device number means the default device in a construct, and the host in
/// a routine.
constexpr int64_t UnnamedDevice = llvm::omp::OMP_DEVICEID_UNDEF;
constexpr int InvalidDevice = -2;

/// libomp's kmp_depend_info. An omp_depend_t points to an array of these, and
/// the `Address` of the element before the array is its length.
struct Dependence {
  intptr_t Address;
  size_t Size;
  uint8_t Flags;
};

/// The start of libomp's kmp_task_t.
struct Task {
  using Entry = int32_t (*)(int32_t Thread, Task *Self);
  static constexpr int32_t Tied = 1;

  void *Shared;
  Entry Routine;
  int32_t Part;
  void *Reserved[2];
};

} // namespace omptarget

// From libomp.
extern "C" {
int omp_get_cancellation();
int omp_get_default_device();
int omp_in_parallel();
double omp_get_wtime();
int32_t __kmpc_global_thread_num(const omptarget::Ident *);
omptarget::Task *
__kmpc_omp_target_task_alloc(const omptarget::Ident *, int32_t Thread,
                             int32_t Flags, size_t TaskSize, size_t SharedSize,
                             omptarget::Task::Entry Routine, int64_t Device);
int32_t __kmpc_omp_task_with_deps(const omptarget::Ident *, int32_t Thread,
                                  omptarget::Task *, int32_t Count,
                                  omptarget::Dependence *, int32_t NoAliasCount,
                                  omptarget::Dependence *);
void __kmpc_omp_wait_deps(const omptarget::Ident *, int32_t Thread,
                          int32_t Count, omptarget::Dependence *,
                          int32_t NoAliasCount, omptarget::Dependence *);
}

#endif
