//===- UserAPI.cpp - Device and device memory routines --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// These routines report a failure through their results, which have no room for
// its cause. So they print the cause, unless memory has merely run out.
//
//===----------------------------------------------------------------------===//

#include "BlockCopy.h"
#include "Observers.h"
#include "Ompt.h"
#include "Runtime.h"

#include "llvm/ADT/FunctionExtras.h"

#include <climits>
#include <cstdlib>
#include <cstring>

using namespace llvm;
using namespace omptarget;

namespace {

constexpr char HostUID[] = "HOST";

/// Prints \p Err if it is a failure, and returns the status for it.
int report(const char *Routine, Error Err) {
  if (!Err)
    return Success;
  printError(Twine(Routine) + ": " + toString(std::move(Err)));
  return Failure;
}

/// Calls \p Body with the device, or with null for the host.
template <typename Fn>
int withDevice(const char *Routine, int Number, Fn Body) {
  Expected<Device *> On = Runtime::get().find(Number);
  return report(Routine, On ? Body(*On) : On.takeError());
}

Error fill(Device *On, void *To, char Byte, size_t Size) {
  if (On)
    return check(olMemFill(nullptr, To, 1, &Byte, Size));
  std::memset(To, Byte, Size);
  return Error::success();
}

//===-- Allocation --------------------------------------------------------===//

void *allocate(const char *Routine, size_t Size, int Number,
               ol_alloc_type_t Kind) {
  void *Memory = nullptr;
  withDevice(Routine, Number, [&](Device *On) -> Error {
    if (Size == 0)
      return Error::success();
    if (!On) {
      Memory = std::malloc(Size);
      return Error::success();
    }
    ol_result_t Result = nullptr;
    ompt::Endpoint Made{nullptr, Number};
    cantFail(ompt::operate(ompt::Allocate, {}, Made, Size, [&] {
      // Under `requires unified_shared_memory` the host may use any memory.
      bool ForHost = Kind == OL_ALLOC_TYPE_DEVICE && On->sharesMemory();
      Result =
          olMemAlloc(On->Target.Handle, ForHost ? OL_ALLOC_TYPE_MANAGED : Kind,
                     Size, &Memory);
      Made.Address = Memory;
      return Error::success();
    }));
    On->Allocations += !Result && Kind == OL_ALLOC_TYPE_DEVICE;
    return check(Result && Result->Code != OL_ERRC_OUT_OF_RESOURCES ? Result
                                                                    : nullptr);
  });
  return Memory;
}

void release(const char *Routine, void *Memory, int Number,
             ol_alloc_type_t Kind) {
  if (Memory && withDevice(Routine, Number, [&](Device *On) -> Error {
        if (On) {
          On->Allocations -= Kind == OL_ALLOC_TYPE_DEVICE;
          return ompt::operate(ompt::Delete, {Memory, Number}, {}, 0,
                               [&] { return check(olMemFree(Memory)); });
        }
        std::free(Memory);
        return Error::success();
      }))
    fatal(Twine(Routine) + " failed");
}

/// A kernel gets the base address of a mapped array section, which may lie
/// outside the section's storage and inside another allocation. So the
/// arguments of a launch no longer tell whether managed \p Storage must move to
/// the device. liboffload moves it all once it has given out its context.
Error moveManagedMemoryAlways(const OffloadDevice &Target,
                              const char *Storage) {
  ol_alloc_type_t Kind = OL_ALLOC_TYPE_DEVICE;
  if (olGetMemInfo(Storage, OL_MEM_INFO_TYPE, sizeof(Kind), &Kind) ||
      Kind != OL_ALLOC_TYPE_MANAGED ||
      !Target.supports(OLX_FEATURE_NATIVE_HANDLES))
    return Error::success();
  olx_native_device_t Native{sizeof(Native)};
  return check(olxGetNativeDevice(Target.Handle, &Native));
}

//===-- Tasks -------------------------------------------------------------===//

/// Runs \p Body as a target task, after the dependences of \p Objects.
Error defer(const char *Routine, int Count, Dependence *const *Objects,
            unique_function<Error()> Body) {
  if (Count < 0 || (Count > 0 && !Objects))
    return makeError("the list of dependence objects is not valid");
  SmallVector<Dependence> Dependences;
  for (Dependence *First : ArrayRef(Objects, Count))
    Dependences.append(First, First + First[-1].Address);

  struct Work {
    const char *Routine;
    const void *Caller;
    unique_function<Error()> Body;
  };
  int32_t Thread = __kmpc_global_thread_num(nullptr);
  Task *New = __kmpc_omp_target_task_alloc(
      nullptr, Thread, Task::Tied, sizeof(Task), sizeof(Work *),
      [](int32_t, Task *Self) {
        std::unique_ptr<Work> Own(*static_cast<Work **>(Self->Shared));
        ObservedCall Scope(Own->Routine, Own->Caller);
        if (Error Err = Own->Body())
          fatal(Twine(Own->Routine) + ": " + toString(std::move(Err)));
        return 0;
      },
      UnnamedDevice);
  *static_cast<Work **>(New->Shared) =
      new Work{Routine, ompt::getCaller(), std::move(Body)};
  __kmpc_omp_task_with_deps(nullptr, Thread, New, Dependences.size(),
                            Dependences.data(), 0, nullptr);
  return Error::success();
}

int copyNow(const char *Routine, Expected<BlockCopy> Copy) {
  return report(Routine, Copy ? Copy->run() : Copy.takeError());
}

int copyLater(const char *Routine, Expected<BlockCopy> Copy, int Count,
              Dependence *const *Objects) {
  if (!Copy)
    return report(Routine, Copy.takeError());
  return report(Routine, defer(Routine, Count, Objects,
                               [Own = std::move(*Copy)] { return Own.run(); }));
}

//===-- Queries -----------------------------------------------------------===//

/// Returns the device address of \p Host, or null if it is not mapped.
char *findMapped(Device &On, char *Host) {
  ScopedLock Lock(On.Table.Mutex);
  Mapping *Whole = On.Table.find({Host, Host + 1});
  return Whole ? Whole->translate(Host) : nullptr;
}

bool isAccessible(const OffloadDevice &Target, char *Begin, size_t Size) {
  ol_device_handle_t Owner = nullptr;
  char *Base = nullptr;
  size_t Allocated = 0;
  if (olGetMemInfo(Begin, OL_MEM_INFO_DEVICE, sizeof(void *), &Owner))
    return Target.supports(OLX_FEATURE_SYSTEM_MEMORY);
  return Owner == Target.Handle &&
         !olGetMemInfo(Begin, OL_MEM_INFO_BASE, sizeof(Base), &Base) &&
         !olGetMemInfo(Begin, OL_MEM_INFO_SIZE, sizeof(Size), &Allocated) &&
         Size <= Allocated - (Begin - Base);
}

Error associate(Device &On, Range Host, char *Address) {
  ScopedLock Lock(On.Table.Mutex);
  if (Mapping *Old = On.Table.find(Host)) {
    if (Old->Begin == Host.Begin && Old->End == Host.End &&
        Old->Device == Address)
      return Error::success();
    return makeError("the memory is already mapped: " + Old->describe());
  }
  On.Table.insert(Host, Mapping::Associated).Device = Address;
  return Error::success();
}

Error disassociate(Device &On, char *Host) {
  ScopedLock Lock(On.Table.Mutex);
  Mapping *Old = On.Table.find({Host, Host + 1});
  if (!Old || Old->Begin != Host || Old->Kind != Mapping::Associated)
    return makeError(formatAddress(Host) +
                     " was not given to omp_target_associate_ptr");
  if (Old->Held.Count)
    return makeError("'ompx_hold' holds " + Old->describe());
  On.Table.erase(*Old);
  return Error::success();
}

Error makeHostError() { return makeError("the host has no mappings"); }

} // namespace

/// The runtime comes first, because it starts the trace.
#define OBSERVE_ROUTINE()                                                      \
  Runtime::get();                                                              \
  ObservedCall Scope(__func__, __builtin_return_address(0))

// NOLINTBEGIN(bugprone-macro-parentheses): these are definitions.
#define ALLOCATION_ROUTINES(Allocate, Free, Kind)                              \
  void *Allocate(size_t Size, int Number) noexcept {                           \
    OBSERVE_ROUTINE();                                                         \
    return allocate(__func__, Size, Number, Kind);                             \
  }                                                                            \
  void Free(void *Memory, int Number) noexcept {                               \
    OBSERVE_ROUTINE();                                                         \
    release(__func__, Memory, Number, Kind);                                   \
  }
// NOLINTEND(bugprone-macro-parentheses)

#define RECTANGLE_PARAMETERS                                                   \
  void *To, const void *From, size_t ElementSize, int Rank,                    \
      const size_t *Volume, const size_t *ToOffsets,                           \
      const size_t *FromOffsets, const size_t *ToExtents,                      \
      const size_t *FromExtents, int ToNumber, int FromNumber
#define RECTANGLE_ARGUMENTS                                                    \
  To, From, ElementSize, Rank, Volume, ToOffsets, FromOffsets, ToExtents,      \
      FromExtents, ToNumber, FromNumber

extern "C" {

int omp_get_num_devices() noexcept { return Runtime::get().getNumDevices(); }
int omp_get_initial_device() noexcept { return omp_get_num_devices(); }
int omp_get_device_num() noexcept { return omp_get_num_devices(); }

const char *omp_get_uid_from_device(int Number) noexcept {
  int Count = omp_get_num_devices();
  if (Number == Count || Number == UnnamedDevice)
    return HostUID;
  return Number >= 0 && Number < Count
             ? Runtime::get().getDevice(Number).UID.c_str()
             : nullptr;
}

int omp_get_device_from_uid(const char *UID) noexcept {
  for (int Number = omp_get_num_devices(); UID && Number >= 0; --Number)
    if (std::strcmp(UID, omp_get_uid_from_device(Number)) == 0)
      return Number;
  return InvalidDevice;
}

ALLOCATION_ROUTINES(omp_target_alloc, omp_target_free, OL_ALLOC_TYPE_DEVICE)
ALLOCATION_ROUTINES(llvm_omp_target_alloc_device, llvm_omp_target_free_device,
                    OL_ALLOC_TYPE_DEVICE)
ALLOCATION_ROUTINES(llvm_omp_target_alloc_host, llvm_omp_target_free_host,
                    OL_ALLOC_TYPE_HOST)
ALLOCATION_ROUTINES(llvm_omp_target_alloc_shared, llvm_omp_target_free_shared,
                    OL_ALLOC_TYPE_MANAGED)

/// The host has no group memory.
void *llvm_omp_target_dynamic_shared_alloc() noexcept { return nullptr; }

void *llvm_omp_target_lock_mem(void *Memory, size_t Size, int Number) noexcept {
  void *Locked = Memory;
  return withDevice(__func__, Number,
                    [&](Device *On) {
                      return check(On ? olMemRegister(On->Target.Handle, Memory,
                                                      Size, 0, &Locked)
                                      : nullptr);
                    })
             ? nullptr
             : Locked;
}

void llvm_omp_target_unlock_mem(void *Memory, int Number) noexcept {
  withDevice(__func__, Number, [&](Device *On) {
    return check(On ? olMemUnregister(On->Target.Handle, Memory) : nullptr);
  });
}

int omp_target_memcpy(void *To, const void *From, size_t Size, size_t ToOffset,
                      size_t FromOffset, int ToNumber,
                      int FromNumber) noexcept {
  OBSERVE_ROUTINE();
  return copyNow(__func__, planCopy(To, From, Size, ToOffset, FromOffset,
                                    ToNumber, FromNumber));
}

int omp_target_memcpy_async(void *To, const void *From, size_t Size,
                            size_t ToOffset, size_t FromOffset, int ToNumber,
                            int FromNumber, int Count,
                            Dependence *const *Objects) noexcept {
  OBSERVE_ROUTINE();
  return copyLater(
      __func__,
      planCopy(To, From, Size, ToOffset, FromOffset, ToNumber, FromNumber),
      Count, Objects);
}

/// With two null pointers, this returns how many dimensions it supports.
int omp_target_memcpy_rect(RECTANGLE_PARAMETERS) noexcept {
  OBSERVE_ROUTINE();
  if (!To && !From)
    return INT_MAX;
  return copyNow(__func__, planRectangle(RECTANGLE_ARGUMENTS));
}

int omp_target_memcpy_rect_async(RECTANGLE_PARAMETERS, int Count,
                                 Dependence *const *Objects) noexcept {
  OBSERVE_ROUTINE();
  if (!To && !From)
    return INT_MAX;
  return copyLater(__func__, planRectangle(RECTANGLE_ARGUMENTS), Count,
                   Objects);
}

void *omp_target_memset(void *To, int Byte, size_t Size, int Number) noexcept {
  OBSERVE_ROUTINE();
  if (To && Size && withDevice(__func__, Number, [&](Device *On) {
        return fill(On, To, Byte, Size);
      }))
    return nullptr;
  return To;
}

void *omp_target_memset_async(void *To, int Byte, size_t Size, int Number,
                              int Count, Dependence *const *Objects) noexcept {
  OBSERVE_ROUTINE();
  const char *Routine = __func__;
  if (To && withDevice(Routine, Number, [&](Device *On) {
        return defer(Routine, Count, Objects,
                     [=] { return fill(On, To, Byte, Size); });
      }))
    return nullptr;
  return To;
}

void *omp_get_mapped_ptr(const void *Host, int Number) noexcept {
  char *Mapped = nullptr;
  withDevice(__func__, Number, [&](Device *On) {
    Mapped = On && Host ? findMapped(*On, toBytes(Host)) : toBytes(Host);
    return Error::success();
  });
  return Mapped;
}

int omp_target_is_present(const void *Host, int Number) noexcept {
  bool Present = false;
  withDevice(__func__, Number, [&](Device *On) {
    Present = Host && (!On || findMapped(*On, toBytes(Host)));
    return Error::success();
  });
  return Present;
}

int omp_target_is_accessible(const void *Ptr, size_t Size,
                             int Number) noexcept {
  bool Accessible = false;
  withDevice(__func__, Number, [&](Device *On) {
    Accessible = Ptr && (!On || isAccessible(On->Target, toBytes(Ptr), Size));
    return Error::success();
  });
  return Accessible;
}

int omp_target_associate_ptr(const void *Host, const void *Address, size_t Size,
                             size_t Offset, int Number) noexcept {
  OBSERVE_ROUTINE();
  return withDevice(__func__, Number, [&](Device *On) {
    if (!Host || !Address || Size == 0 || Size > PTRDIFF_MAX)
      return makeError("a pointer is null, or the size is not positive");
    if (!On)
      return makeHostError();
    char *Copy = toBytes(Address, Offset);
    if (Error Err = moveManagedMemoryAlways(On->Target, Copy))
      return Err;
    return ompt::operate(ompt::Associate, {Host}, {Copy, Number}, Size, [&] {
      return associate(*On, {toBytes(Host), toBytes(Host, Size)}, Copy);
    });
  });
}

int omp_target_disassociate_ptr(const void *Host, int Number) noexcept {
  OBSERVE_ROUTINE();
  return withDevice(__func__, Number, [&](Device *On) {
    if (!On)
      return makeHostError();
    return ompt::operate(ompt::Disassociate, {Host},
                         {findMapped(*On, toBytes(Host)), Number}, 0,
                         [&] { return disassociate(*On, toBytes(Host)); });
  });
}

void ompx_dump_mapping_tables() noexcept {
  for (int Number = 0; Number < omp_get_num_devices(); ++Number) {
    MappingTable &Table = Runtime::get().getDevice(Number).Table;
    ScopedLock Lock(Table.Mutex);
    Table.print(Number);
  }
}

} // extern "C"
