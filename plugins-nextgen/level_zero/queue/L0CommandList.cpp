//===- L0CommandList.cpp - Appending to a command list --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "L0CommandList.h"

#include "L0Kernel.h"

namespace offload {

bool L0CommandList::refusesFlag(ze_result_t Result) {
  return llvm::is_contained({ZE_RESULT_ERROR_INVALID_ENUMERATION,
                             ZE_RESULT_ERROR_UNSUPPORTED_ENUMERATION,
                             ZE_RESULT_ERROR_UNSUPPORTED_FEATURE,
                             ZE_RESULT_ERROR_INVALID_ARGUMENT},
                            Result);
}

Error L0CommandList::launch(GenericKernelTy &Kernel, const Launch &What) {
  return append([&](ze_event_handle_t Done, ze_event_handle_t *After) {
    return static_cast<L0Kernel &>(Kernel).append({List, Done, After},
                                                  KernelInstance, What);
  });
}

Error L0CommandList::copy(void *To, const void *From, size_t Size,
                          bool IsIdle) {
  for (size_t Offset = 0, Piece = 0; Offset < Size; Offset += Piece) {
    char *Target = static_cast<char *>(To) + Offset;
    const char *Source = static_cast<const char *>(From) + Offset;
    // A copy may not cross the edge of a mapping of registered host memory.
    Piece = Context.Pins.clip(Target, Context.Pins.clip(Source, Size - Offset));
    ze_event_handle_t Guard = nullptr;
    if (!IsIdle || Offset)
      if (Error Err = getCopyGuard().moveInto(Guard))
        return Err;
    if (Error Err = append([&](ze_event_handle_t Done,
                               ze_event_handle_t *After) {
          if (Guard)
            After = &Guard;
          return L0_CALL(Context, zeCommandListAppendMemoryCopy, List, Target,
                         Source, Piece, Done, After != nullptr, After);
        }))
      return Err;
  }
  return Error::success();
}

/// Returns a copy of one slice, whose rows are \p Count parts of \p Whole that
/// lie \p Pitch apart. The first part is row \p Row of slice \p Slice.
static RectCopy getPlane(const RectCopy &Whole, size_t Row, size_t Slice,
                         size_t Count, size_t RectCopy::End::*Pitch) {
  auto GetEnd = [&](const RectCopy::End &Side) {
    return RectCopy::End{Side.getRow(Row, Slice), Side.*Pitch,
                         Side.*Pitch * Count};
  };
  return {GetEnd(Whole.To), GetEnd(Whole.From), Whole.RowBytes, Count, 1};
}

Error L0CommandList::copyRect(const RectCopy &Rect) {
  // A driver takes only slices that are a whole number of rows apart. Any other
  // box is copied in planes, along the direction that needs fewer.
  if (Rect.To.SlicePitch % Rect.To.RowPitch == 0 &&
      Rect.From.SlicePitch % Rect.From.RowPitch == 0)
    return copyRegion(Rect);
  for (size_t I = 0; I < std::min(Rect.Rows, Rect.Slices); ++I)
    if (Error Err = copyRegion(
            Rect.Slices <= Rect.Rows
                ? getPlane(Rect, 0, I, Rect.Rows, &RectCopy::End::RowPitch)
                : getPlane(Rect, I, 0, Rect.Slices,
                           &RectCopy::End::SlicePitch)))
      return Err;
  return Error::success();
}

Error L0CommandList::copyRegion(RectCopy Rect) {
  if (Rect.Slices == 1)
    Rect = getPlane(Rect, 0, 0, Rect.Rows, &RectCopy::End::RowPitch);
  // Drivers count a region in 32 bits, and it must lie in one allocation.
  auto Fits = [&](const RectCopy::End &End) {
    size_t Extent = End.SlicePitch * Rect.Slices;
    return Extent <= UINT32_MAX && Context.Pins.clip(End.Ptr, Extent) == Extent;
  };
  if (!Fits(Rect.To) || !Fits(Rect.From)) {
    if (Rect.Rows * Rect.Slices == 1)
      return copy(Rect.To.Ptr, Rect.From.Ptr, Rect.RowBytes);
    auto [First, Second] = Rect.split();
    if (Error Err = copyRegion(First))
      return Err;
    return copyRegion(Second);
  }
  ze_copy_region_t Region{0,
                          0,
                          0,
                          uint32_t(Rect.RowBytes),
                          uint32_t(Rect.Rows),
                          uint32_t(Rect.Slices)};
  return append([&](ze_event_handle_t Done, ze_event_handle_t *After) {
    return L0_CALL(Context, zeCommandListAppendMemoryCopyRegion, List,
                   Rect.To.Ptr, &Region, Rect.To.RowPitch, Rect.To.SlicePitch,
                   Rect.From.Ptr, &Region, Rect.From.RowPitch,
                   Rect.From.SlicePitch, Done, After != nullptr, After);
  });
}

Error L0CommandList::fill(void *To, StringRef Pattern, size_t Size) {
  return append([&](ze_event_handle_t Done, ze_event_handle_t *After) {
    return L0_CALL(Context, zeCommandListAppendMemoryFill, List, To,
                   Pattern.data(), Pattern.size(), Size, Done, After != nullptr,
                   After);
  });
}

} // namespace offload
