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

Error L0CommandList::copyRect(const RectCopy &Rect) {
  // Drivers count a region in 32 bits, and it must lie in one allocation.
  for (const RectCopy::End &End : {Rect.To, Rect.From}) {
    size_t Extent = End.SlicePitch * Rect.Slices;
    if (Extent > UINT32_MAX || End.SlicePitch % End.RowPitch ||
        Context.Pins.clip(End.Ptr, Extent) < Extent)
      return StreamTy::copyRect(Rect);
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
