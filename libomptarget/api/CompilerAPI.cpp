//===- CompilerAPI.cpp - The functions that clang's code calls ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// libomp runs a `nowait` construct as a task on one of its helper threads,
// after the construct's dependences. So these functions treat it like any other
// construct, and return when it is complete.
//
//===----------------------------------------------------------------------===//

#include "MapClauses.h"
#include "Observers.h"
#include "Region.h"
#include "Runtime.h"
#include "Settings.h"

#include "llvm/Support/Path.h"

#include <cstdio>
#include <dlfcn.h>

using namespace omptarget;

namespace {

/// Calls \p Run with the items of \p Given. An error ends the program.
template <typename Fn>
void runConstruct(const CallSite &Where, Device &On, const Clauses &Given,
                  Fn Run) {
  ObservedCall Scope(Where, On.Number);
  MapList Items;
  if (Error Err = expandClauses(Given, Items))
    Where.fail(On.describe(), std::move(Err));
  if (wants(Info::Clauses))
    printClauses(On, Where, Items);
  if (Error Err = Run(Items))
    Where.fail(On.describe(), std::move(Err));
}

/// What an entry point knows about the construct that has called it.
struct EntryPointCall {
  const Ident *Location;
  const void *Caller;
  bool NoWait;

  CallSite toCallSite(const char *Directive, CallSite::KindTy Kind) const {
    return {Directive, Location, Caller, Kind, NoWait};
  }
};

void beginData(EntryPointCall From, int64_t Number, const Clauses &Given) {
  // Both directives call the same entry point. Messages add the outer quotes.
  CallSite Where = From.toCallSite("target data' or 'target enter data",
                                   CallSite::EnterData);
  Device *On = Runtime::get().select(Number, Where);
  if (!On)
    return;
  runConstruct(Where, *On, Given, [&](MapList &Items) -> Error {
    Stream Commands(On->Target);
    TransferPlan Copies(On->Table, Commands, On->Number);
    if (Error Err = enterData(*On, Items, Copies))
      return Err;
    for (const MapItem &Item : Items)
      if (Item.is(OMP_MAP_RETURN_PARAM))
        Given.Bases[Item.Index] = Item.Translated;
    return Copies.finish();
  });
}

void moveData(const CallSite &Where, int64_t Number, const Clauses &Given,
              Error (*Move)(DataEnvironment &, MapList &, Stream &)) {
  if (Device *On = Runtime::get().select(Number, Where))
    runConstruct(Where, *On, Given, [&](MapList &Items) {
      Stream Commands(On->Target);
      return Move(*On, Items, Commands);
    });
}

void endData(EntryPointCall From, int64_t Number, const Clauses &Given) {
  moveData(
      From.toCallSite("target data' or 'target exit data", CallSite::ExitData),
      Number, Given, exitData);
}

void update(EntryPointCall From, int64_t Number, const Clauses &Given) {
  moveData(From.toCallSite("target update", CallSite::Update), Number, Given,
           updateData);
}

/// Returns Failure if the caller is to run the region on the host.
int launch(EntryPointCall From, int64_t Number, const void *Region,
           const Clauses &Given, const LaunchRequest &Request) {
  CallSite Where = From.toCallSite("target", CallSite::Target);
  Device *On = Runtime::get().select(Number, Where);
  if (!On)
    return Failure;

  Expected<Device::KernelRef> Code = On->findKernel(Region);
  if (!Code) {
    // On the host, the region would miss what is only on the device.
    if (On->holdsData())
      Where.fail(On->describe(), Code.takeError());
    Runtime::get().fallBack(
        On->describe() + " lacks its code: " + toString(Code.takeError()),
        Where.describe() + " runs");
    return Failure;
  }
  Where.KernelName = (*Code)->Name;
  runConstruct(Where, *On, Given, [&](MapList &Items) {
    return runRegion(*On, On->Services, Where, **Code, Request, Items);
  });
  return Success;
}

/// \p Teams is -1 for a region without `teams`.
int launchKernel(EntryPointCall From, int64_t Number, int32_t Teams,
                 int32_t Threads, void *Region, const KernelArguments *Given) {
  LaunchRequest Request = Given->getRequest(Teams, Threads);
  From.NoWait |= Request.NoWait;
  return launch(From, Number, Region, Given->getClauses(), Request);
}

/// Older compilers pass the trip count of a thread's next launch in a call of
/// its own.
thread_local uint64_t PushedTripCount = 0;

int launchLegacy(EntryPointCall From, int64_t Number, const void *Region,
                 const Clauses &Given, int32_t Teams, int32_t Threads) {
  return launch(From, Number, Region, Given,
                {.Teams = {Teams},
                 .Threads = {Threads},
                 .TripCount = std::exchange(PushedTripCount, 0),
                 .HasEnvironmentParameter = false});
}

int refuse(const char *Function, const char *Feature) {
  printError(Twine(Function) + ": " + Feature + " is not supported");
  return Failure;
}

} // namespace

#define THIS_CALL(Location, NoWait)                                            \
  EntryPointCall { Location, __builtin_return_address(0), NoWait }
#define PLAIN_PARAMETERS                                                       \
  int32_t Count, char **Bases, char **Begins, const int64_t *Sizes,            \
      const MapType *Types
#define MAPPER_PARAMETERS                                                      \
  PLAIN_PARAMETERS, const char *const *Names, const Mapper *Mappers
#define PLAIN_CLAUSES                                                          \
  Clauses { Count, Bases, Begins, Sizes, Types }
#define MAPPER_CLAUSES                                                         \
  Clauses { Count, Bases, Begins, Sizes, Types, Names, Mappers }

/// clang passes the `nowait` forms their dependences too, which are ignored.
#define DATA_ENTRY_POINTS(Plain, WithMapper, Body, NoWait)                     \
  void Plain(int64_t Number, PLAIN_PARAMETERS) noexcept {                      \
    Body(THIS_CALL(nullptr, NoWait), Number, PLAIN_CLAUSES);                   \
  }                                                                            \
  void WithMapper(const Ident *Location, int64_t Number,                       \
                  MAPPER_PARAMETERS) noexcept {                                \
    Body(THIS_CALL(Location, NoWait), Number, MAPPER_CLAUSES);                 \
  }

#define LEGACY_ENTRY_POINTS(Name, TeamsName, NoWait)                           \
  int Name(int64_t Number, void *Region, PLAIN_PARAMETERS) noexcept {          \
    return launchLegacy(THIS_CALL(nullptr, NoWait), Number, Region,            \
                        PLAIN_CLAUSES, 1, 0);                                  \
  }                                                                            \
  int Name##_mapper(const Ident *Location, int64_t Number, void *Region,       \
                    MAPPER_PARAMETERS) noexcept {                              \
    return launchLegacy(THIS_CALL(Location, NoWait), Number, Region,           \
                        MAPPER_CLAUSES, 1, 0);                                 \
  }                                                                            \
  int TeamsName(int64_t Number, void *Region, PLAIN_PARAMETERS, int32_t Teams, \
                int32_t Threads) noexcept {                                    \
    return launchLegacy(THIS_CALL(nullptr, NoWait), Number, Region,            \
                        PLAIN_CLAUSES, Teams, Threads);                        \
  }                                                                            \
  int TeamsName##_mapper(const Ident *Location, int64_t Number, void *Region,  \
                         MAPPER_PARAMETERS, int32_t Teams,                     \
                         int32_t Threads) noexcept {                           \
    return launchLegacy(THIS_CALL(Location, NoWait), Number, Region,           \
                        MAPPER_CLAUSES, Teams, Threads);                       \
  }

extern "C" {

//===-- Registration ------------------------------------------------------===//

void __tgt_rtl_init() noexcept { Runtime::get(); }
/// Later exit handlers may still free device memory, so nothing is torn down.
void __tgt_rtl_deinit() noexcept {}
void __tgt_init_all_rtls() noexcept { Runtime::get().numberAll(); }

void __tgt_register_lib(const BinaryDescriptor *Registered) noexcept {
  Runtime::get().add(*Registered);
}

/// With level-zero.cfg, the linker calls this in place of __tgt_register_lib.
/// Another libomptarget would ignore the image and run all regions on the host.
/// It lacks this symbol, so the dynamic linker refuses it in place of ours.
// NOLINTNEXTLINE(bugprone-reserved-identifier): the linker picks the name.
void __wrap___tgt_register_lib(const BinaryDescriptor *Registered) noexcept {
  // A libomptarget with another SONAME can be loaded beside ours, and gets the
  // program's calls if it comes first.
  Dl_info Own, First;
  if (dladdr(reinterpret_cast<void *>(&refuse), &Own) &&
      dladdr(dlsym(dlopen(nullptr, RTLD_LAZY), "__tgt_target_kernel"),
             &First) &&
      First.dli_fbase != Own.dli_fbase &&
      llvm::sys::path::filename(First.dli_fname).starts_with("libomptarget") &&
      Settings::get().Policy != Settings::Disabled)
    fatal("the program cannot offload, because '" + Twine(First.dli_fname) +
          "' was loaded before '" + Own.dli_fname +
          "' and takes its place; remove it from LD_PRELOAD or the link, or "
          "preload ours");
  Runtime::get().add(*Registered);
}

void __tgt_unregister_lib(const BinaryDescriptor *Registered) noexcept {
  Runtime::get().remove(*Registered);
}

void __tgt_register_requires(int64_t Requirements) noexcept {
  if (Requirements & RequiresSharedMemory)
    fatal("'requires unified_shared_memory' comes from a compiler older than "
          "LLVM 19; rebuild the program");
}

//===-- Data constructs ---------------------------------------------------===//

DATA_ENTRY_POINTS(__tgt_target_data_begin, __tgt_target_data_begin_mapper,
                  beginData, false)
DATA_ENTRY_POINTS(__tgt_target_data_begin_nowait,
                  __tgt_target_data_begin_nowait_mapper, beginData, true)
DATA_ENTRY_POINTS(__tgt_target_data_end, __tgt_target_data_end_mapper, endData,
                  false)
DATA_ENTRY_POINTS(__tgt_target_data_end_nowait,
                  __tgt_target_data_end_nowait_mapper, endData, true)
DATA_ENTRY_POINTS(__tgt_target_data_update, __tgt_target_data_update_mapper,
                  update, false)
DATA_ENTRY_POINTS(__tgt_target_data_update_nowait,
                  __tgt_target_data_update_nowait_mapper, update, true)

int64_t __tgt_mapper_num_components(void *Handle) noexcept {
  return getMapList(Handle).size();
}

void __tgt_push_mapper_component(void *Handle, char *Base, char *Begin,
                                 int64_t Size, MapType Type,
                                 const char *Name) noexcept {
  getMapList(Handle).push_back({Base, Begin, size_t(Size), Type, Name});
}

//===-- Target regions ----------------------------------------------------===//

int __tgt_target_kernel(const Ident *Location, int64_t Number, int32_t Teams,
                        int32_t Threads, void *Region,
                        const KernelArguments *Given) noexcept {
  return launchKernel(THIS_CALL(Location, false), Number, Teams, Threads,
                      Region, Given);
}

int __tgt_target_kernel_nowait(const Ident *Location, int64_t Number,
                               int32_t Teams, int32_t Threads, void *Region,
                               const KernelArguments *Given) noexcept {
  return launchKernel(THIS_CALL(Location, true), Number, Teams, Threads, Region,
                      Given);
}

/// libomp asks whether a target task has work still running. Ours never do.
void __tgt_target_nowait_query(void **Pending) noexcept { *Pending = nullptr; }

LEGACY_ENTRY_POINTS(__tgt_target, __tgt_target_teams, false)
LEGACY_ENTRY_POINTS(__tgt_target_nowait, __tgt_target_teams_nowait, true)

void __kmpc_push_target_tripcount(int64_t, uint64_t TripCount) noexcept {
  PushedTripCount = TripCount;
}

void __kmpc_push_target_tripcount_mapper(const Ident *, int64_t,
                                         uint64_t TripCount) noexcept {
  PushedTripCount = TripCount;
}

//===-- Information -------------------------------------------------------===//

void __tgt_set_info_flag(uint32_t Flags) noexcept {
  Runtime::get();
  InfoFlags = Flags;
}

/// Returns whether the device exists and was printed.
int __tgt_print_device_info(int64_t Number) noexcept {
  if (Number < 0 || Number >= Runtime::get().getNumDevices())
    return false;
  std::string Text;
  llvm::raw_string_ostream OS(Text);
  require(Runtime::get().getDevice(Number).Target.print(OS));
  return std::fputs(Text.c_str(), stdout) >= 0;
}

//===-- Not supported -----------------------------------------------------===//

int __tgt_activate_record_replay() noexcept {
  return refuse(__func__, "recording kernels");
}
int __tgt_target_kernel_replay() noexcept {
  return refuse(__func__, "replaying kernels");
}
unsigned __llvmPushCallConfiguration() noexcept {
  return refuse(__func__, "-foffload-via-llvm");
}
unsigned __llvmPopCallConfiguration() noexcept {
  return refuse(__func__, "-foffload-via-llvm");
}
unsigned llvmLaunchKernel() noexcept {
  return refuse(__func__, "-foffload-via-llvm");
}

} // extern "C"
