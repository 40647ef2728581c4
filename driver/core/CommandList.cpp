//===- CommandList.cpp - Command lists ------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "CommandList.h"

#include "Checks.h"
#include "Entry.h"
#include "Kernel.h"
#include "Memory.h"

using namespace llvm;
using namespace zep;

Error CommandList::append(const Command::Operation &Op, Events Edges,
                          ArrayRef<uint8_t> Bytes,
                          ArrayRef<Ref<Object>> Resources) {
  if (Error Err = checkHandles(Edges.Signal ? 1 : 0, &Edges.Signal))
    return Err;
  if (Error Err = checkHandles(Edges.WaitCount, Edges.Waits))
    return Err;
  if (Closed)
    return violation("L5", ZE_RESULT_ERROR_INVALID_ARGUMENT,
                     "the list is closed; reset it first");
  Command Next{Op,
               Bytes,
               {Edges.Waits, Edges.WaitCount},
               Edges.Signal ? &unwrap(Edges.Signal) : nullptr,
               InOrder,
               nullptr,
               Resources};
  if (isStrict())
    if (Error Err = strict::checkCommand(*this, Next))
      return Err;
  if (!isImmediate()) {
    if (Error Err = Next.checkCounterEvents())
      return Err;
    Recorded.emplace_back(Next);
    return Error::success();
  }
  if (isStrict())
    if (Error Err = Habits.beforeAppend(*this, Next))
      return Err;
  if (Error Err = submit(Next))
    return Err;
  return settle();
}

namespace {

using Events = CommandList::Events;

/// A barrier that names events waits for those alone.
Error appendBarrier(CommandList &List, Events Edges) {
  if (Edges.WaitCount)
    return List.append(op::Nothing(), Edges);
  return List.append(op::Barrier(), Edges);
}

Error overlapError() {
  return makeError(ZE_RESULT_ERROR_OVERLAPPING_REGIONS,
                   "the source and the destination overlap");
}

Error appendCopy(CommandList &List, const op::Copy &Copy, Events Edges) {
  if (!Copy.Size || Copy.To == Copy.From)
    return List.append(op::Nothing(), Edges);
  if (AbsoluteDifference(uintptr_t(Copy.To), uintptr_t(Copy.From)) < Copy.Size)
    return overlapError();
  return List.append(Copy, Edges);
}

Expected<backend::RectCopy::End> locateBox(const void *Base,
                                           const ze_copy_region_t &Region,
                                           size_t RowPitch, size_t SlicePitch) {
  // A depth of 0 means two dimensions, and that there is no slice pitch.
  if (!Region.depth)
    SlicePitch = 0;
  size_t SliceSize = RowPitch * (Region.height - 1) + Region.width;
  if ((Region.height > 1 && RowPitch < Region.width) ||
      (Region.depth > 1 && SlicePitch < SliceSize))
    return makeError(ZE_RESULT_ERROR_INVALID_ARGUMENT,
                     "a pitch is smaller than the region");
  char *Start = static_cast<char *>(const_cast<void *>(Base)) +
                Region.originZ * SlicePitch + Region.originY * RowPitch +
                Region.originX;
  return backend::RectCopy::End{Start, std::max<size_t>(RowPitch, Region.width),
                                SlicePitch};
}

Error checkFill(const CommandList &List, void *To, size_t PatternSize,
                size_t Size) {
  if (!isPowerOf2_64(PatternSize) || PatternSize > List.Group.MaxFillPattern)
    return violation(
        "M8", ZE_RESULT_ERROR_INVALID_SIZE,
        "the pattern has " + Twine(PatternSize) +
            " bytes; this queue group takes a power of two up to " +
            Twine(List.Group.MaxFillPattern));
  if (Size % PatternSize)
    return violation("M8", ZE_RESULT_ERROR_INVALID_SIZE,
                     Twine(Size) +
                         " bytes are not a multiple of the pattern's " +
                         Twine(PatternSize));
  if (Size && !List.Dev.reachesSystemMemory() && !allocations().find(To))
    return violation("M3", ZE_RESULT_ERROR_INVALID_ARGUMENT,
                     describe(To) + " is not in a live allocation");
  return Error::success();
}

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
                   const ze_group_count_t &Count, Events Edges,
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
  if (Source.Info.PrintsStringFromMemory && isStrict())
    return violation("K12", ZE_RESULT_ERROR_INVALID_ARGUMENT,
                     "'" + Source.Info.Name +
                         "' gives printf a %s that is not a string literal");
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

/// For a launch that has passed its checks before, on a clear stream.
[[gnu::noinline]] Error launchAgain(CommandList &List, backend::Stream &Stream,
                                    Kernel &Source, ze_event_handle_t Signal) {
  if (Error Err = Required(Signal).check())
    return Err;
  Waiters Woken;
  Error Err = unwrap(Signal).record(
      List.Dev, Stream, [&] { return Stream.launch(Source.again()); }, Woken);
  resumeAll(Woken);
  return Err;
}

/// By ze_memory_advice_t. The back ends have no use for some.
constexpr std::optional<backend::Hint> AdviceHints[] = {
    backend::Hint::SetReadMostly,
    backend::Hint::ClearReadMostly,
    backend::Hint::PreferDevice,
    backend::Hint::ClearPreference,
    std::nullopt,
    std::nullopt,
    std::nullopt,
    std::nullopt,
    backend::Hint::PreferHost,
    backend::Hint::ClearPreference};

Error appendHint(CommandList &List, std::optional<backend::Hint> What,
                 const void *Start, size_t Size, Device &Subject) {
  op::Hint Hint{What.value_or(backend::Hint::Prefetch), Start, Size, &Subject};
  if (isStrict())
    if (Error Err = strict::checkCommand(List, {Hint}))
      return Err;
  std::optional<Allocation> Memory = allocations().find(Start);
  if (!Memory && !List.Dev.reachesSystemMemory())
    return violation("M3", ZE_RESULT_ERROR_INVALID_ARGUMENT,
                     describe(Start) + " is not in a live allocation");
  if (!What || !Size || !Memory || Memory->Kind != backend::MemoryKind::Shared)
    return List.append(op::Nothing(), {});
  size_t Offset = static_cast<const uint8_t *>(Start) - Memory->Start;
  Hint.Size = std::min(Size, Memory->Size - Offset);
  return List.append(Hint, {});
}

} // namespace

Error zep::checkApart(const backend::RectCopy &Rect) {
  return Rect.overlaps() ? overlapError() : Error::success();
}

ze_result_t zeCommandListCreate(ze_context_handle_t Owner,
                                ze_device_handle_t Dev,
                                const ze_command_list_desc_t *Desc,
                                ze_command_list_handle_t *Out) {
  return enter(__func__, {Owner, Dev, Desc, Out}, [&] {
    uint32_t Known = ZE_COMMAND_LIST_FLAG_RELAXED_ORDERING |
                     ZE_COMMAND_LIST_FLAG_MAXIMIZE_THROUGHPUT |
                     ZE_COMMAND_LIST_FLAG_EXPLICIT_ONLY;
    if (offersAPI(7))
      Known |= ZE_COMMAND_LIST_FLAG_IN_ORDER;
    if (Error Err = checkFlags(Desc->flags, Known))
      return Err;
    if (Error Err = unwrap(Owner).checkMember(unwrap(Dev)))
      return Err;
    auto Group = Device::findGroup(Desc->commandQueueGroupOrdinal);
    if (!Group)
      return Group.takeError();
    return (new CommandList(unwrap(Owner), unwrap(Dev), *Group,
                            Desc->flags & ZE_COMMAND_LIST_FLAG_IN_ORDER))
        ->publish(Out);
  });
}

ze_result_t zeCommandListCreateImmediate(ze_context_handle_t Owner,
                                         ze_device_handle_t Dev,
                                         const ze_command_queue_desc_t *Desc,
                                         ze_command_list_handle_t *Out) {
  return enter(__func__, {Owner, Dev, Desc, Out}, [&] {
    auto Group = Submitter::checkQueue(unwrap(Owner), unwrap(Dev), *Desc);
    if (!Group)
      return Group.takeError();
    Ref<CommandList> New(
        new CommandList(unwrap(Owner), unwrap(Dev), *Group,
                        Desc->flags & ZE_COMMAND_QUEUE_FLAG_IN_ORDER));
    New->Habits.OffloadsCopies =
        Desc->flags & ZE_COMMAND_QUEUE_FLAG_COPY_OFFLOAD_HINT;
    if (Error Err = New->start(*Desc))
      return Err;
    return New->publish(Out);
  });
}

ze_result_t zeCommandListDestroy(ze_command_list_handle_t Handle) {
  return enter(__func__, {Handle}, [&] { return unwrap(Handle).destroy(); });
}

ze_result_t zeCommandListClose(ze_command_list_handle_t Handle) {
  return enter(__func__, {Handle}, [&] {
    unwrap(Handle).Closed = !unwrap(Handle).isImmediate();
    return Error::success();
  });
}

ze_result_t zeCommandListReset(ze_command_list_handle_t Handle) {
  return enter(__func__, {Handle}, [&]() -> Error {
    CommandList &List = unwrap(Handle);
    if (List.PendingUses)
      return violation("L5", ZE_RESULT_ERROR_HANDLE_OBJECT_IN_USE,
                       "a queue has not finished the list");
    List.Recorded.clear();
    List.Runs.clear();
    List.Closed = false;
    return Error::success();
  });
}

ze_result_t zeCommandListIsImmediate(ze_command_list_handle_t Handle,
                                     ze_bool_t *Out) {
  return enter(__func__, {Handle, Out}, [&] {
    *Out = unwrap(Handle).isImmediate();
    return requireAPI(9);
  });
}

ze_result_t zeCommandListHostSynchronize(ze_command_list_handle_t Handle,
                                         uint64_t Timeout) {
  return enter(__func__, {Handle}, [&]() -> Expected<bool> {
    if (Error Err = requireAPI(6))
      return Err;
    if (!unwrap(Handle).isImmediate())
      return violation("L5", ZE_RESULT_ERROR_INVALID_ARGUMENT,
                       "the list is not an immediate one");
    CommandList &List = unwrap(Handle);
    Deadline Limit(Timeout);
    if (isStrict())
      return List.Habits.afterWait(List, List.Runner->wait(Limit), Limit);
    return List.Runner->wait(Limit);
  });
}

ze_result_t zeCommandListAppendBarrier(ze_command_list_handle_t Handle,
                                       ze_event_handle_t Signal, uint32_t Count,
                                       ze_event_handle_t *Waits) {
  return enter(__func__, {Handle}, [&] {
    return appendBarrier(unwrap(Handle), {Signal, Count, Waits});
  });
}

ze_result_t zeCommandListAppendMemoryRangesBarrier(
    ze_command_list_handle_t Handle, uint32_t, const size_t *Sizes,
    const void **Ranges, ze_event_handle_t Signal, uint32_t Count,
    ze_event_handle_t *Waits) {
  return enter(__func__, {Handle, Sizes, Ranges}, [&] {
    return unwrap(Handle).append(op::Barrier(), {Signal, Count, Waits});
  });
}

ze_result_t zeCommandListAppendSignalEvent(ze_command_list_handle_t Handle,
                                           ze_event_handle_t Signal) {
  return enter(__func__, {Handle, Signal},
               [&] { return unwrap(Handle).append(op::Nothing(), {Signal}); });
}

ze_result_t zeCommandListAppendWaitOnEvents(ze_command_list_handle_t Handle,
                                            uint32_t Count,
                                            ze_event_handle_t *Waits) {
  return enter(__func__, {Handle, Waits}, [&] {
    return unwrap(Handle).append(op::Nothing(), {nullptr, Count, Waits});
  });
}

ze_result_t zeCommandListAppendEventReset(ze_command_list_handle_t Handle,
                                          ze_event_handle_t Subject) {
  return enter(__func__, {Handle, Subject}, [&] {
    return unwrap(Handle).append(op::Reset{&unwrap(Subject)}, {});
  });
}

ze_result_t zeCommandListAppendMemoryCopy(ze_command_list_handle_t Handle,
                                          void *To, const void *From,
                                          size_t Size, ze_event_handle_t Signal,
                                          uint32_t Count,
                                          ze_event_handle_t *Waits) {
  return enter(__func__, {Handle, To, From}, [&] {
    return appendCopy(unwrap(Handle), {To, From, Size}, {Signal, Count, Waits});
  });
}

ze_result_t zeCommandListAppendMemoryCopyFromContext(
    ze_command_list_handle_t Handle, void *To, ze_context_handle_t SourceOwner,
    const void *From, size_t Size, ze_event_handle_t Signal, uint32_t Count,
    ze_event_handle_t *Waits) {
  return enter(__func__, {Handle, SourceOwner, To, From}, [&] {
    return appendCopy(unwrap(Handle), {To, From, Size, &unwrap(SourceOwner)},
                      {Signal, Count, Waits});
  });
}

ze_result_t zeCommandListAppendMemoryCopyRegion(
    ze_command_list_handle_t Handle, void *To, const ze_copy_region_t *ToRegion,
    uint32_t ToPitch, uint32_t ToSlicePitch, const void *From,
    const ze_copy_region_t *FromRegion, uint32_t FromPitch,
    uint32_t FromSlicePitch, ze_event_handle_t Signal, uint32_t Count,
    ze_event_handle_t *Waits) {
  return enter(__func__, {Handle, To, ToRegion, From, FromRegion}, [&] {
    auto Extent = [](const ze_copy_region_t &Region) {
      return backend::Dim3{Region.width, Region.height,
                           std::max(Region.depth, 1U)};
    };
    if (Extent(*ToRegion) != Extent(*FromRegion))
      return makeError(ZE_RESULT_ERROR_INVALID_ARGUMENT,
                       "the two regions differ in size");
    auto [Width, Height, Depth] = Extent(*ToRegion);
    backend::RectCopy Copy{{}, {}, Width, Height, Depth};
    if (Copy.isEmpty())
      return unwrap(Handle).append(op::Nothing(), {Signal, Count, Waits});
    if (Error Err =
            locateBox(To, *ToRegion, ToPitch, ToSlicePitch).moveInto(Copy.To))
      return Err;
    if (Error Err = locateBox(From, *FromRegion, FromPitch, FromSlicePitch)
                        .moveInto(Copy.From))
      return Err;
    if (Error Err = checkApart(Copy))
      return Err;
    return unwrap(Handle).append(op::CopyRect{Copy}, {Signal, Count, Waits});
  });
}

ze_result_t zeCommandListAppendMemoryFill(ze_command_list_handle_t Handle,
                                          void *To, const void *Pattern,
                                          size_t PatternSize, size_t Size,
                                          ze_event_handle_t Signal,
                                          uint32_t Count,
                                          ze_event_handle_t *Waits) {
  return enter(__func__, {Handle, To, Pattern}, [&] {
    CommandList &List = unwrap(Handle);
    if (Error Err = checkFill(List, To, PatternSize, Size))
      return Err;
    if (!Size)
      return List.append(op::Nothing(), {Signal, Count, Waits});
    return List.append(op::Fill{To, Size}, {Signal, Count, Waits},
                       {static_cast<const uint8_t *>(Pattern), PatternSize});
  });
}

ze_result_t zeCommandListAppendMemoryPrefetch(ze_command_list_handle_t Handle,
                                              const void *Start, size_t Size) {
  return enter(__func__, {Handle, Start}, [&] {
    CommandList &List = unwrap(Handle);
    return appendHint(List, backend::Hint::Prefetch, Start, Size, List.Dev);
  });
}

ze_result_t zeCommandListAppendMemAdvise(ze_command_list_handle_t Handle,
                                         ze_device_handle_t Dev,
                                         const void *Start, size_t Size,
                                         ze_memory_advice_t Advice) {
  return enter(__func__, {Handle, Dev, Start}, [&] {
    // The preference for system memory came with API 1.7.
    if (Advice >= std::size(AdviceHints) ||
        (Advice > ZE_MEMORY_ADVICE_BIAS_UNCACHED && !offersAPI(7)))
      return makeError(ZE_RESULT_ERROR_INVALID_ENUMERATION,
                       "unknown advice " + Twine(unsigned(Advice)));
    CommandList &List = unwrap(Handle);
    if (Error Err = List.Owner.checkMember(unwrap(Dev)))
      return Err;
    return appendHint(List, AdviceHints[Advice], Start, Size, unwrap(Dev));
  });
}

ze_result_t zeCommandListAppendWriteGlobalTimestamp(
    ze_command_list_handle_t Handle, uint64_t *To, ze_event_handle_t Signal,
    uint32_t Count, ze_event_handle_t *Waits) {
  return enter(__func__, {Handle, To}, [&] {
    return unwrap(Handle).append(op::WriteTime{To}, {Signal, Count, Waits});
  });
}

ze_result_t zeCommandListAppendQueryKernelTimestamps(
    ze_command_list_handle_t Handle, uint32_t SubjectCount,
    ze_event_handle_t *Subjects, void *To, const size_t *Offsets,
    ze_event_handle_t Signal, uint32_t Count, ze_event_handle_t *Waits) {
  return enter(__func__, {Handle, Subjects, To}, [&] {
    CommandList &List = unwrap(Handle);
    if (Error Err = checkHandles(SubjectCount, Subjects))
      return Err;
    for (ze_event_handle_t Subject : ArrayRef(Subjects, SubjectCount))
      if (!unwrap(Subject).Timed)
        return makeError(ZE_RESULT_ERROR_INVALID_SYNCHRONIZATION_OBJECT,
                         "an event's pool lacks the timestamp flag");
    if (Error Err = List.append(op::Nothing(), {nullptr, Count, Waits}))
      return Err;
    for (uint32_t I = 0; I < SubjectCount; ++I) {
      size_t Offset =
          Offsets ? Offsets[I] : I * sizeof(ze_kernel_timestamp_result_t);
      op::WriteTime Write{static_cast<uint8_t *>(To) + Offset,
                          &unwrap(Subjects[I])};
      if (Error Err = List.append(Write, {}))
        return Err;
    }
    return List.append(op::Barrier(), {Signal});
  });
}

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
    if (!Next && !Count && List.Group.Compute &&
        Code.repeats(List.Dev, Grid, Group))
      if (backend::Stream *Stream = List.getClearStream()) {
        if (Error Err = Code.setArguments(Arguments))
          return Err;
        return Signal ? launchAgain(List, *Stream, Code, Signal)
                      : Stream->launch(Code.again());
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
