//===- Queries.cpp - The omp_* routines that get and set ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Errors.h"
#include "State.h"

using namespace omprt;

extern "C" {
[[gnu::visibility("protected")]] ompabi::DeviceEnvironment __omp_rtl_device;
[[gnu::visibility(
    "protected")]] ompabi::IndirectCallTable __omp_rtl_indirect_calls;
[[gnu::visibility("protected")]] ompabi::HostObject __omp_rtl_host_object;
}

static INLINE const Controls &controls() { return region().Running.Icvs; }

//===-- Threads -----------------------------------------------------------===//

ENTRY int omp_get_thread_num() { return region().ThreadNum; }
ENTRY int omp_get_num_threads() { return region().TeamSize; }
ENTRY int omp_get_thread_limit() { return groupSize(); }
ENTRY int omp_get_level() { return region().Level; }
ENTRY int omp_get_active_level() { return region().OuterSize > 1; }
ENTRY int omp_in_parallel() { return omp_get_active_level(); }

ENTRY int omp_get_ancestor_thread_num(int Level) {
  if (uint32_t(Level) > region().Level)
    return -1;
  return Level == 1 && region().OuterSize ? itemId() : 0;
}

ENTRY int omp_get_team_size(int Level) {
  if (uint32_t(Level) > region().Level)
    return -1;
  return Level == 1 ? max(region().OuterSize, 1U) : 1;
}

ENTRY void omp_set_num_threads(int Count) {
  __omp_rt_change_controls()->NumThreads = max(Count, 1);
}
ENTRY int omp_get_max_threads() {
  return controls().NumThreads ? controls().NumThreads : groupSize();
}

ENTRY void omp_set_dynamic(int On) { __omp_rt_change_controls()->Dynamic = On; }
ENTRY int omp_get_dynamic() { return controls().Dynamic; }

ENTRY int omp_get_supported_active_levels() { return 1; }
ENTRY int omp_get_max_active_levels() { return !controls().Serial; }
ENTRY void omp_set_max_active_levels(int Levels) {
  if (Levels >= 0)
    __omp_rt_change_controls()->Serial = Levels == 0;
}
ENTRY int omp_get_nested() { return 0; }
ENTRY void omp_set_nested(int On) {
  if (On)
    omp_set_max_active_levels(omp_get_supported_active_levels());
}

ENTRY void omp_set_schedule(uint32_t Kind, int Chunk) {
  Controls &Icvs = *__omp_rt_change_controls();
  auto Plain = Schedule(Kind & ~MonotonicSchedule);
  bool Chunked = Plain == Schedule::Dynamic || Plain == Schedule::Guided;
  Icvs.RunSchedule = Kind;
  Icvs.RunChunk = Plain == Schedule::Auto ? 0 : max<int>(Chunk, Chunked);
}
ENTRY void omp_get_schedule(uint32_t *Kind, int *Chunk) {
  *Kind = controls().RunSchedule;
  *Chunk = controls().RunChunk;
}

//===-- Affinity: threads are not bound, and there are no places ----------===//

ENTRY int omp_get_proc_bind() { return 0; }
ENTRY int omp_get_num_places() { return 0; }
ENTRY int omp_get_place_num() { return -1; }
ENTRY int omp_get_place_num_procs(int) { return 0; }
ENTRY void omp_get_place_proc_ids(int, int *) {}
ENTRY int omp_get_partition_num_places() { return 0; }
ENTRY void omp_get_partition_place_nums(int *) {}

//===-- Tasks and teams ---------------------------------------------------===//

ENTRY int omp_in_final() { return region().Running.Final; }
ENTRY int omp_in_explicit_task() { return region().Running.Explicit; }
ENTRY int omp_get_max_task_priority() { return 0; }

ENTRY int omp_get_team_num() { return groupId(); }
ENTRY int omp_get_num_teams() { return groupCount(); }
ENTRY int omp_get_max_teams() { return __omp_rtl_device.NumTeams; }
ENTRY int omp_get_teams_thread_limit() {
  return __omp_rtl_device.TeamsThreadLimit;
}

//===-- Devices -----------------------------------------------------------===//

ENTRY int omp_is_initial_device() { return 0; }
ENTRY int omp_get_device_num() { return __omp_rtl_device.DeviceNum; }
ENTRY int omp_get_num_devices() { return __omp_rtl_device.NumDevices; }
ENTRY int omp_get_initial_device() { return __omp_rtl_device.NumDevices; }
ENTRY int omp_get_num_procs() { return __omp_rtl_device.NumProcessors; }

ENTRY void omp_set_default_device(int Device) {
  Controls &Icvs = *__omp_rt_change_controls();
  Icvs.DefaultDevice = Device;
  Icvs.HasDefaultDevice = true;
}
ENTRY int omp_get_default_device() {
  return controls().HasDefaultDevice ? controls().DefaultDevice
                                     : omp_get_device_num();
}

// These routines are defined so that a function which calls them only when it
// runs on the host still links.
#define HOST_ONLY(Result, Name, ...)                                           \
  extern "C" Result Name(__VA_ARGS__) {                                        \
    fail("%s is not available on the device; call it on the host", #Name);     \
  }
HOST_ONLY(void, omp_set_num_teams, int)
HOST_ONLY(void, omp_set_teams_thread_limit, int)

/// Translates the host's address of a function, or of a slot of a virtual
/// table, to the device's. Any other address is returned unchanged.
extern "C" void *__llvm_omp_indirect_call_lookup(void *Host) {
  auto Key = reinterpret_cast<uint64_t>(Host);
  const auto *Entries = reinterpret_cast<ompabi::IndirectCallTable::Entry *>(
      __omp_rtl_indirect_calls.Entries);
  for (uint64_t Low = 0, High = __omp_rtl_indirect_calls.Count; Low < High;) {
    uint64_t Middle = (Low + High) / 2;
    if (Entries[Middle].Host == Key)
      return reinterpret_cast<void *>(Entries[Middle].Device);
    if (Entries[Middle].Host < Key)
      Low = Middle + 1;
    else
      High = Middle;
  }
  return Host;
}

/// The device's virtual table for an object that either side may have made.
extern "C" void **__omp_translate_table_pointer(void **Table) {
  // A table pointer may point past the table's last slot, but never to its
  // first, so the slot before it is looked up.
  void **Own =
      static_cast<void **>(__llvm_omp_indirect_call_lookup(Table - 1)) + 1;
  auto Address = reinterpret_cast<uint64_t>(Own);
  if (__omp_rtl_host_object.Begin <= Address &&
      Address < __omp_rtl_host_object.End)
    __omp_bad_indirect_call(/*IsVirtual=*/true);
  return Own;
}
