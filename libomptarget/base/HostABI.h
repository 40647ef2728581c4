//===- HostABI.h - What clang and libomp pass and expect --------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIBOMPTARGET_BASE_HOSTABI_H
#define OFFLOAD_LIBOMPTARGET_BASE_HOSTABI_H

#include <cstddef>
#include <cstdint>

namespace omptarget {

/// What the entry points that give a status return.
constexpr int Success = 0, Failure = ~0;

/// `Source` is ";file;function;line;column;;".
struct Ident {
  int32_t Reserved[4];
  const char *Source;
};

/// A kernel, a variable or a requirement of one executable or shared library.
struct OffloadEntry {
  enum : uint16_t { OpenMP = 1 };
  enum : uint32_t {
    IndirectFunction = 0x8,
    Requirements = 0x10,
    IndirectVTable = 0x20
  };

  uint64_t Reserved;
  uint16_t Version;
  uint16_t Kind;
  uint32_t Flags;
  char *Address;
  const char *Name;
  /// 0 for a kernel.
  uint64_t Size;
  uint64_t Data;
  void *AuxAddress;
};

constexpr uint64_t RequiresSharedMemory = 0x8;

struct ImageDescriptor {
  const char *Begin, *End;
  const OffloadEntry *EntriesBegin, *EntriesEnd;
};

struct BinaryDescriptor {
  int32_t NumImages;
  const ImageDescriptor *Images;
  const OffloadEntry *EntriesBegin, *EntriesEnd;
};

enum MapType : uint64_t {
  MapTo = 0x1,
  MapFrom = 0x2,
  MapAlways = 0x4,
  MapDelete = 0x8,
  /// The base is the address of a pointer, to be attached to the item.
  MapPointerAndObject = 0x10,
  MapKernelArgument = 0x20,
  /// `use_device_ptr` and `use_device_addr`: the base is to be overwritten.
  MapReturnAddress = 0x40,
  MapPrivate = 0x80,
  MapLiteral = 0x100,
  MapImplicit = 0x200,
  MapClose = 0x400,
  MapPresent = 0x1000,
  MapHold = 0x2000,
  /// No storage: the base is the address of a pointer, to be attached to
  /// whatever holds the item's first byte.
  MapAttach = 0x4000,
  /// Not clang's: what expandClauses makes of the kinds of MemberPointerHint.
  MapPointerRoute = 0x20000000,
  MapMemberPointer = 0x40000000,
  MapIfNeeded = 0x80000000,
  /// The item points to StridedDimensions, and its size counts them.
  MapStrided = 0x100000000000,
  /// One more than the index of the item that this one is a member of.
  MapMemberOf = 0xffff000000000000,
};
constexpr unsigned MemberOfShift = 48;

/// The map type with which our front-end plugin marks a pointer or reference in
/// a struct that the construct follows. No clause gives this type. The item
/// reaches from the start of the struct to the end of the pointer.
/// With MapClose, it and the one before it may be the bounds of one array.
///
/// With MapTo, and perhaps MapFrom, the item is instead all of such a struct
/// that a region reaches through a pointer, and that may not be mapped at all.
///
/// With MapAlways, two items give a route to pointers that only the runtime can
/// find. The first has the start. The second has 64-bit words: whether the
/// pointers may be bounds, the number of PathSteps, those steps, and the
/// pointers' offsets from where the steps end.
constexpr uint64_t MemberPointerHint = MapImplicit | MapHold;

struct PathStep {
  /// Is added first. In bytes.
  int64_t Offset;
  /// 0 follows the pointer there. Otherwise an array of such elements begins.
  int64_t Stride;
  /// 0 for as many as are mapped.
  int64_t Count;
};

/// One dimension of a strided section. A last one gives the element's size.
struct StridedDimension {
  /// In elements of this dimension.
  uint64_t Offset;
  uint64_t Count;
  /// In bytes.
  uint64_t Stride;
};

/// Calls __tgt_push_mapper_component for each part of an item.
using Mapper = void (*)(void *Handle, void *Base, void *Begin, int64_t Size,
                        int64_t Type, const char *Name);

/// The data clauses of a construct, as parallel arrays.
struct Clauses {
  int32_t Count;
  char **Bases;
  char **Begins;
  const int64_t *Sizes;
  const uint64_t *Types;
  /// ";name;file;line;column;;" each. Null without debug information.
  const char *const *Names;
  /// May be null.
  const Mapper *Mappers;
};

struct KernelArguments {
  /// From this version on, a kernel's first parameter is for the runtime.
  static constexpr uint32_t WithLaunchEnvironment = 3;
  /// A bit of `Flags`.
  static constexpr uint64_t NoWait = 1;

  uint32_t Version;
  int32_t Count;
  char **Bases;
  char **Begins;
  const int64_t *Sizes;
  const uint64_t *Types;
  const char *const *Names;
  const Mapper *Mappers;
  uint64_t TripCount;
  // Version 1 ends here.
  uint64_t Flags;
  int32_t Teams[3];
  int32_t Threads[3];
  uint32_t GroupMemory;
};

/// In a construct this is the default device, and in a routine the host.
constexpr int64_t UnnamedDevice = -1;
constexpr int InvalidDevice = -2;

/// An omp_depend_t points to these. `Address` of the one before counts them.
struct Dependence {
  intptr_t Address;
  size_t Size;
  uint8_t Flags;
};

struct Task {
  using Entry = int32_t (*)(int32_t Thread, Task *Self);
  static constexpr int32_t Tied = 1;

  void *Shared;
  Entry Routine;
  int32_t Part;
  void *Reserved[2];
};

} // namespace omptarget

extern "C" int omp_get_initial_device() noexcept;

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
