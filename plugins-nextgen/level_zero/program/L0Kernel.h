//===- L0Kernel.h - A kernel and its launch state ---------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_L0KERNEL_H
#define OFFLOAD_L0KERNEL_H

#include "GenericProgram.h"
#include "L0Context.h"
#include "SPIRVInterface.h"

namespace offload {

class L0Device;

class L0Kernel final : public GenericKernelTy {
public:
  /// Where a launch goes. \p Done and \p After may be null.
  struct Target {
    ze_command_list_handle_t List;
    ze_event_handle_t Done = nullptr;
    ze_event_handle_t *After = nullptr;
  };

  /// \p Layout is null for native code without SPIR-V; else it must outlive the
  /// kernel.
  L0Kernel(GenericProgramTy &Program, ze_module_handle_t Module, StringRef Name,
           const KernelLayout *Layout);
  ~L0Kernel() override;

  /// Appends a checked launch. Each list keeps a \p Lane, at first 0, which
  /// moves on when two lists meet in a kernel.
  Error append(Target To, unsigned &Lane, const Launch &What);

  Expected<void *> getNative() override;
  void adopt(void *Native) override;

private:
  /// The driver keeps arguments and sizes in a handle until the append, so
  /// threads that launch at once need one each.
  struct Instance {
    InlineMutex Mutex;
    bool OneCall = false, HasOffset = false;
    L0Handle<ze_kernel_handle_t> Handle;
    /// That of the context, when the rest was right.
    uint64_t Epoch = 0;
    ze_kernel_indirect_access_flags_t IndirectAccess = 0;

    /// For the launch in one call: pointers to the arguments.
    SmallVector<void *, 8> Pointers;

    /// For the other: what the handle holds. Empty or zero where not known.
    std::vector<std::string> Arguments;
    ol_dimensions_t GroupSize{};

    /// For when the handle was used in another way.
    void forgetState() {
      for (std::string &Value : Arguments)
        Value.clear();
      GroupSize = {};
    }
  };

  Error create() override;
  Error unpack(Launch &Packed) const override;
  Error checkSlots(ArrayRef<ArgumentSlot> Slots) const override;
  Expected<ol_dimensions_t> suggestGroupSize(ol_dimensions_t Items) override;
  Expected<uint32_t> countResidentGroups(const Launch &Shape) override;

  Expected<L0Handle<ze_kernel_handle_t>> createHandle();

  Error addInstance(unsigned Lane);
  Expected<Instance *> pickInstance(unsigned &Lane);
  Error refresh(Instance &Own);
  ze_result_t appendInOneCall(Instance &Own, Target To, const Launch &What);
  Error appendStepwise(Instance &Own, Target To, const Launch &What);
  Error appendWithExtras(Instance &Own, Target To, const Launch &What);
  Error setArgument(Instance &Own, unsigned Index, const Launch &What);

  L0Device &Device;
  L0Context &Context;
  ze_module_handle_t Module;
  const KernelLayout *Layout;
  /// By lane; each is made on first use.
  std::array<std::atomic<Instance *>, NumShards> Instances{};

  std::mutex NativeMutex;
  L0Handle<ze_kernel_handle_t> ForUser;
  std::vector<L0Handle<ze_kernel_handle_t>> Adopted;
};

} // namespace offload

#endif
