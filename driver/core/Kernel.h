//===- Kernel.h - Kernels and their launch state ----------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef ZEP_CORE_KERNEL_H
#define ZEP_CORE_KERNEL_H

#include "Callers.h"
#include "Command.h"
#include "Module.h"

namespace zep {

/// One thread at a time may set its state or launch it.
class Kernel : public Object {
public:
  Kernel(Module &Home, const compiler::KernelInfo &Info, backend::Kernel &Code);

  Error setGroupSize(const backend::Dim3 &Size);
  backend::Dim3 suggestGroupSize(const backend::Dim3 &Global) const;

  /// With the group size and the local arguments that are set. Thread-safe.
  Expected<uint32_t> maxCooperativeGroups() const;

  Error setArgument(uint32_t Index, size_t Size, const void *Value);
  /// Each entry points to a value, or to the size_t of a local argument.
  Error setArguments(const void *const *Values);

  /// Checks the state, and completes the arguments for a launch.
  Expected<op::Launch> prepare(const backend::Dim3 &GroupCount);
  llvm::ArrayRef<uint8_t> arguments() const { return Block; }
  llvm::ArrayRef<Ref<Object>> resources() const { return Resources; }

  /// Whether the last launch in one call passed its checks with these, so that
  /// only the arguments' values are new.
  bool repeats(const Device &On, const backend::Dim3 &Count,
               const backend::Dim3 &Size) const {
    return &On == CheckedOn && Count == CheckedCount && Size == GroupSize;
  }
  void noteChecked(const Device &On, const backend::Dim3 &Count) {
    CheckedOn = HasLocalArguments ? nullptr : &On;
    CheckedCount = Count;
  }
  backend::Launch again() const {
    return {&Code, CheckedCount, GroupSize, GlobalOffset, Block};
  }

  Module &Home;
  Device &Dev;
  const compiler::KernelInfo &Info;
  backend::Kernel &Code;
  const backend::ArgumentLayout Layout;
  const uint32_t MaxGroupSize;

  backend::Dim3 GlobalOffset{};
  ze_kernel_indirect_access_flags_t Indirect = 0;
  bool ForcesResidency = false;
  /// Whether strict mode has remarked on these.
  std::atomic<bool> WarnedOfPointer = false, WarnedOfValue = false,
                    WarnedOfSize = false;

private:
  Error setResource(uint32_t Index, const void *Value);
  Error checkComplete();
  Error checkResources() const;
  /// Returns their size, and puts their offsets into \p Arguments, if any.
  Expected<uint32_t> placeLocalArguments(uint8_t *Arguments) const;

  struct Slot {
    bool Set = false;
    size_t LocalSize = 0;
  };

  std::vector<uint8_t> Block;
  std::vector<Slot> Slots;
  /// One for each argument if any is an image or a sampler, and else empty.
  std::vector<Ref<Object>> Resources;
  const bool HasLocalArguments;
  backend::Dim3 GroupSize{1, 1, 1};
  bool GroupSizeSet = false;
  const Device *CheckedOn = nullptr;
  backend::Dim3 CheckedCount{};
  strict::SettingOwners Owners;
};

} // namespace zep

#endif
