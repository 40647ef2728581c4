//===- LaunchAPI.cpp - Entry points that launch kernels -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "CommandList.h"
#include "Entry.h"

using namespace llvm;
using namespace zep;

namespace {

Error checkCooperative(const CommandList &List, const op::Launch &Launch) {
  if (!List.Group.Cooperative)
    return violation("K11", ZE_RESULT_ERROR_INVALID_COMMAND_LIST_TYPE,
                     "the list's queue group takes no cooperative kernels");
  Expected<uint32_t> Limit = Launch.Source->maxCooperativeGroups();
  if (!Limit)
    return Limit.takeError();
  auto [X, Y, Z] = Launch.GroupCount;
  uint64_t Groups = SaturatingMultiply<uint64_t>(uint64_t(X) * Y, Z);
  if (Groups > *Limit)
    return violation("K11", ZE_RESULT_ERROR_INVALID_ARGUMENT,
                     "'" + Launch.Source->Info.Name + "' can run " +
                         Twine(*Limit) + " groups at once, not " +
                         Twine(Groups));
  return Error::success();
}

Error appendLaunch(CommandList &List, Kernel &Source,
                   const ze_group_count_t &Count, CommandList::Events Edges,
                   bool IsCooperative = false) {
  if (!List.Group.Compute)
    return violation("L4", ZE_RESULT_ERROR_INVALID_COMMAND_LIST_TYPE,
                     "the list's queue group only copies");
  if (!Source.Dev.contains(List.Dev))
    return violation("M9", ZE_RESULT_ERROR_INVALID_ARGUMENT,
                     "the kernel was built for another device");
  if (Source.Info.UsesFP64 && !Source.Dev.FP64)
    return violation("K7", ZE_RESULT_ERROR_INVALID_ARGUMENT,
                     "'" + Source.Info.Name +
                         "' uses double, and the device has no FP64");
  Expected<op::Launch> Launch =
      Source.prepare({Count.groupCountX, Count.groupCountY, Count.groupCountZ});
  if (!Launch)
    return Launch.takeError();
  Launch->IsCooperative = IsCooperative;
  if (IsCooperative)
    if (Error Err = checkCooperative(List, *Launch))
      return Err;
  if (!IsCooperative && Source.Info.SynchronizesGroups)
    return violation("K11", ZE_RESULT_ERROR_INVALID_ARGUMENT,
                     "'" + Source.Info.Name +
                         "' has a barrier for all its groups, so it needs a "
                         "cooperative launch");
  if (!Count.groupCountX || !Count.groupCountY || !Count.groupCountZ)
    return List.append(op::Nothing(), Edges);
  return List.append(*Launch, Edges, Source.arguments(), Source.resources());
}

/// Repeats a checked launch on the direct stream of \p List, and records
/// \p Signal after it. Kept out of line, so that a launch without an event
/// needs no room for waiters.
[[gnu::noinline]] Error launchAgain(CommandList &List, backend::Stream &Stream,
                                    Kernel &Source, ze_event_handle_t Signal) {
  if (Error Err = Required(Signal).check())
    return Err;
  Waiters Woken;
  Error Err = unwrap(Signal).record(
      List.Dev, Stream, [&] { return Stream.launch(Source.repeatedLaunch()); },
      Woken);
  resumeAll(Woken);
  return Err;
}

} // namespace

ze_result_t zeCommandListAppendLaunchKernel(ze_command_list_handle_t Handle,
                                            ze_kernel_handle_t Source,
                                            const ze_group_count_t *Groups,
                                            ze_event_handle_t Signal,
                                            uint32_t Count,
                                            ze_event_handle_t *Waits) {
  return enter(__func__, {Handle, Source, Groups}, [&] {
    return appendLaunch(unwrap(Handle), unwrap(Source), *Groups,
                        {Signal, Count, Waits});
  });
}

ze_result_t zeCommandListAppendLaunchCooperativeKernel(
    ze_command_list_handle_t Handle, ze_kernel_handle_t Source,
    const ze_group_count_t *Groups, ze_event_handle_t Signal, uint32_t Count,
    ze_event_handle_t *Waits) {
  return enter(__func__, {Handle, Source, Groups}, [&] {
    return appendLaunch(unwrap(Handle), unwrap(Source), *Groups,
                        {Signal, Count, Waits}, /*IsCooperative=*/true);
  });
}

ze_result_t zeCommandListAppendLaunchKernelWithArguments(
    ze_command_list_handle_t Handle, ze_kernel_handle_t Source,
    ze_group_count_t Groups, ze_group_size_t Size, void **Arguments,
    const void *Next, ze_event_handle_t Signal, uint32_t Count,
    ze_event_handle_t *Waits) {
  return enter(__func__, {Handle, Source}, [&] {
    CommandList &List = unwrap(Handle);
    Kernel &Code = unwrap(Source);
    backend::Dim3 Grid{Groups.groupCountX, Groups.groupCountY,
                       Groups.groupCountZ};
    backend::Dim3 Group{Size.groupSizeX, Size.groupSizeY, Size.groupSizeZ};
    // A launch with the same grid as the last one skips the checks and the
    // engine.
    if (!Next && !Count && List.Group.Compute &&
        Code.repeats(List.Dev, Grid, Group))
      if (backend::Stream *Stream = List.getDirectStream()) {
        if (Error Err = Code.setArguments(Arguments))
          return Err;
        return Signal ? launchAgain(List, *Stream, Code, Signal)
                      : Stream->launch(Code.repeatedLaunch());
      }

    if (Error Err = requireAPI(14))
      return Err;
    if (Next)
      return makeError(ZE_RESULT_ERROR_UNSUPPORTED_FEATURE,
                       "a launch takes no extensions");
    if (Error Err = Code.setGroupSize(Group))
      return Err;
    if (Error Err = Code.setArguments(Arguments))
      return Err;
    Error Err = appendLaunch(List, Code, Groups, {Signal, Count, Waits});
    if (!Err && !is_contained(Grid, 0))
      Code.noteChecked(List.Dev, Grid);
    return Err;
  });
}
