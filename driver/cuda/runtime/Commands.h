//===- Commands.h - Commands in the form that CUDA takes --------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_DRIVER_CUDA_COMMANDS_H
#define OFFLOAD_DRIVER_CUDA_COMMANDS_H

#include "CudaModule.h"

#include "llvm/ADT/STLExtras.h"

#include <cstring>

namespace zep::cuda {

/// Converts launches to CUDA's form. It reuses its arrays, so that a launch
/// allocates nothing. Not thread-safe.
class LaunchDescriber {
public:
  /// The result refers to \p Work's arguments, and is valid until the next
  /// call.
  KernelCall describe(const backend::Launch &Work, void *PrintfBuffer,
                      void *GridCounter = nullptr) {
    const auto &Kernel = static_cast<const CudaKernel &>(*Work.Code);
    size_t Count = Kernel.Info.Arguments.size();
    Parameters.resize_for_overwrite(Count + 1);
    LocalOffsets.resize_for_overwrite(Count);
    for (size_t I = 0; I < Count; ++I) {
      Parameters[I] = Work.Arguments.data() + Kernel.Layout.Offsets[I];
      if (Kernel.Info.Arguments[I].Kind != compiler::ArgumentKind::Local)
        continue;
      uint64_t Offset = 0;
      std::memcpy(&Offset, Parameters[I], sizeof(Offset));
      LocalOffsets[I] = Kernel.DynamicVariableBytes + Offset;
      Parameters[I] = &LocalOffsets[I];
    }
    State = {{Work.GlobalOffset[0], Work.GlobalOffset[1], Work.GlobalOffset[2]},
             Work.ClockMHz,
             PrintfBuffer,
             GridCounter};
    Parameters[Count] = &State;
    return {Kernel.Function, Work.GroupCount, Work.GroupSize,
            Kernel.DynamicVariableBytes + Work.DynamicLocalSize,
            Parameters.data()};
  }

private:
  llvm::SmallVector<const void *, 32> Parameters;
  llvm::SmallVector<uint32_t, 32> LocalOffsets;
  LaunchState State{};
};

/// Returns the fill as a memset of bytes or of 32-bit words, if it can be one.
inline std::optional<Memset> asMemset(void *To, llvm::ArrayRef<uint8_t> Pattern,
                                      size_t Size) {
  if (llvm::all_equal(Pattern))
    return Memset{To, Size, Pattern[0], 1, Size};
  uint32_t Word = 0;
  if (Pattern.size() != sizeof(Word) ||
      reinterpret_cast<uintptr_t>(To) % sizeof(Word))
    return std::nullopt;
  std::memcpy(&Word, Pattern.data(), sizeof(Word));
  return Memset{To, Size, Word, sizeof(Word), Size / sizeof(Word)};
}

} // namespace zep::cuda

#endif
