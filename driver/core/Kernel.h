//===- Kernel.h - Kernels and their launch state ----------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef ZEP_CORE_KERNEL_H
#define ZEP_CORE_KERNEL_H

#include "Module.h"

namespace zep {

namespace op {
/// The state of a kernel as one launch captured it, without the arguments.
struct Launch {
  backend::Launch with(llvm::ArrayRef<uint8_t> Arguments) const;

  Kernel *Source;
  backend::Dim3 GroupCount, GroupSize, GlobalOffset;
  uint32_t DynamicLocalSize;
  ze_kernel_indirect_access_flags_t Indirect;
  bool IsCooperative = false;
};
} // namespace op

/// A function of a module, with the arguments and the group size for its next
/// launch. One thread at a time may set that state or launch the kernel.
class Kernel : public Object {
public:
  static Expected<Ref<Kernel>> create(Module &Mod, llvm::StringRef Name,
                                      bool ForcesResidency);

  Error setGroupSize(const backend::Dim3 &Size);
  bool hasGroupSize() const { return GroupSizeSet; }
  /// Returns a good group size that divides the \p Global size.
  backend::Dim3 suggestGroupSize(const backend::Dim3 &Global) const;

  /// Returns how many groups can run at once, with the group size and the local
  /// arguments that are set.
  Expected<uint32_t> maxCooperativeGroups() const;

  Error setArgument(uint32_t Index, size_t Size, const void *Value);
  /// Sets all arguments. Each entry points to a value or, for a local argument,
  /// to its size as a size_t.
  Error setArguments(const void *const *Values);
  /// Returns "argument N of 'kernel'", for a message.
  std::string nameArgument(uint32_t Index) const;
  bool hasArgument(uint32_t Index) const { return Slots[Index].Set; }

  /// Checks the state, and completes the argument block for a launch.
  Expected<op::Launch> prepare(const backend::Dim3 &GroupCount);
  llvm::ArrayRef<uint8_t> arguments() const { return Block; }
  llvm::ArrayRef<Ref<Object>> resources() const { return Resources; }

  /// Whether a launch has the same device and grid as the one that was last
  /// passed to noteChecked. Such a launch needs no new checks.
  bool repeats(const Device &On, const backend::Dim3 &Count,
               const backend::Dim3 &Size) const {
    return &On == CheckedOn && Count == CheckedCount && Size == GroupSize;
  }
  void noteChecked(const Device &On, const backend::Dim3 &Count) {
    // The size of a local argument can change, and has to be checked each time.
    CheckedOn = HasLocalArguments ? nullptr : &On;
    CheckedCount = Count;
  }
  /// Returns the checked launch, with the arguments that are now set.
  backend::Launch repeatedLaunch() const {
    assert(CheckedOn && "only a checked launch is repeated");
    return {&Code, CheckedCount, GroupSize, GlobalOffset, Block};
  }

  Module &Mod;
  Device &Dev;
  const compiler::KernelInfo &Info;
  backend::Kernel &Code;
  const backend::ArgumentLayout Layout;
  const uint32_t MaxGroupSize;
  /// Whether the kernel was made with ZE_KERNEL_FLAG_FORCE_RESIDENCY.
  const bool ForcesResidency;

  backend::Dim3 GlobalOffset{};
  ze_kernel_indirect_access_flags_t Indirect = 0;

private:
  Kernel(Module &Mod, const compiler::KernelInfo &Info, backend::Kernel &Code,
         bool ForcesResidency);

  Error setResource(uint32_t Index, const void *Value);
  Error checkResources() const;
  /// Lays out the local arguments, and returns their total size. Their offsets
  /// are written into the block at \p Arguments, unless that is null.
  Expected<uint32_t> placeLocalArguments(uint8_t *Arguments) const;

  struct Slot {
    bool Set = false;
    size_t LocalSize = 0;
  };

  /// The values of the arguments, placed as Layout says.
  std::vector<uint8_t> Block;
  std::vector<Slot> Slots;
  /// Has an entry for each argument if any is an image or a sampler, and is
  /// empty otherwise.
  std::vector<Ref<Object>> Resources;
  const bool HasLocalArguments;
  backend::Dim3 GroupSize{1, 1, 1};
  bool GroupSizeSet = false;
  const Device *CheckedOn = nullptr;
  backend::Dim3 CheckedCount{};
};

/// Formats three sizes for a message.
std::string formatDim3(const backend::Dim3 &Size,
                       llvm::StringRef Between = " x ");

} // namespace zep

#endif
