//===- CopyAPI.cpp - Entry points for copies, fills and hints -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "CommandList.h"
#include "Entry.h"

using namespace llvm;
using namespace zep;

namespace {

Error appendCopy(CommandList &List, const op::Copy &Copy,
                 CommandList::Events Edges) {
  if (!Copy.Size || Copy.To == Copy.From)
    return List.append(op::Nothing(), Edges);
  if (AbsoluteDifference(uintptr_t(Copy.To), uintptr_t(Copy.From)) < Copy.Size)
    return makeOverlapError();
  return List.append(Copy, Edges);
}

/// Checks the pitches of one side of a region copy, and finds its first byte.
Expected<backend::RectCopy::End> locateBox(const void *Base,
                                           const ze_copy_region_t &Region,
                                           size_t RowPitch, size_t SlicePitch) {
  // A depth of 0 means a copy in two dimensions, which has no slice pitch.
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
  if (Size && !List.Dev.ReachesSystemMemory && !allocations().find(To))
    return violation("M3", ZE_RESULT_ERROR_INVALID_ARGUMENT,
                     formatAddress(To) + " is not in a live allocation");
  return Error::success();
}

/// Indexed by ze_memory_advice_t. Advice that no back end uses has no hint.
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

/// Appends a prefetch or advice. It has an effect only on shared memory.
Error appendHint(CommandList &List, std::optional<backend::Hint> What,
                 const void *Start, size_t Size, Device &Subject) {
  op::Hint Hint{What.value_or(backend::Hint::Prefetch), Start, Size, &Subject};
  if (Hooks *Active = hooks())
    if (Error Err = Active->checkCommand(List, {Hint}))
      return Err;
  std::optional<Allocation> Memory = allocations().find(Start);
  if (!Memory && !List.Dev.ReachesSystemMemory)
    return violation("M3", ZE_RESULT_ERROR_INVALID_ARGUMENT,
                     formatAddress(Start) + " is not in a live allocation");
  if (!What || !Size || !Memory || Memory->Kind != backend::MemoryKind::Shared)
    return List.append(op::Nothing(), {});
  size_t Offset = static_cast<const uint8_t *>(Start) - Memory->Start;
  Hint.Size = std::min(Size, Memory->Size - Offset);
  return List.append(Hint, {});
}

} // namespace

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
    if (Copy.overlaps())
      return makeOverlapError();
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
