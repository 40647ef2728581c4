//===- L0Kernel.h - A kernel and its launches -------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_L0KERNEL_H
#define OFFLOAD_L0KERNEL_H

#include "L0DeviceCore.h"
#include "SPIRVInterface.h"
#include "support/Locks.h"

namespace offload {

struct L0Module;

class L0Kernel final : public GenericKernelTy {
public:
  /// The list that a launch is appended to, the event that it signals, and the
  /// event that it waits for. Both events may be null.
  struct Target {
    ze_command_list_handle_t List;
    ze_event_handle_t Done = nullptr;
    ze_event_handle_t *After = nullptr;
  };

  /// \p Source and \p Layout must outlive the kernel. \p Layout is null for
  /// native code that comes without SPIR-V.
  L0Kernel(GenericProgramTy &Program, const L0Module &Source, StringRef Name,
           const KernelLayout *Layout);
  ~L0Kernel() override;

  /// Appends a checked launch. Each list remembers the \p InstanceIndex that it
  /// prefers, at first 0, and moves on when it finds that instance in use.
  Error append(Target To, unsigned &InstanceIndex, const Launch &What);

  /// Returns a handle for the application, which no launch of ours uses.
  Expected<void *> getNative();
  /// Destroys the application's handle \p Native together with this kernel.
  void adopt(void *Native);

private:
  /// One of the driver's handles for the kernel. A handle holds the arguments
  /// and sizes until the launch is appended, so threads that launch at the same
  /// time need one each.
  struct Instance {
    /// Forgets what the handle holds, after it was used in some other way.
    void forgetState() REQUIRES(Mutex) {
      for (std::string &Value : Arguments)
        Value.clear();
      GroupSize = {};
    }

    L0Handle<ze_kernel_handle_t> Handle;
    InlineMutex Mutex;
    /// The context's epoch at the last refresh(), or 0 to force another one.
    uint64_t Epoch GUARDED_BY(Mutex) = 0;
    ze_kernel_indirect_access_flags_t IndirectAccess GUARDED_BY(Mutex) = 0;
    bool HasOffset GUARDED_BY(Mutex) = false;
    /// Whether a launch passes all arguments and sizes in one call.
    bool OneCall GUARDED_BY(Mutex) = false;
    /// Room for the array of pointers to arguments that this call takes, if
    /// the arguments are packed.
    SmallVector<const void *, 8> Pointers;

    /// The values that the handle holds, so that a launch in several calls sets
    /// only what has changed. An unknown value is empty or zero.
    std::vector<std::string> Arguments GUARDED_BY(Mutex);
    ol_dimensions_t GroupSize GUARDED_BY(Mutex){};
  };

  Error create() override;
  Error unpack(Launch &What) const override;
  Error checkSlots(ArrayRef<ArgumentSlot> Slots) const override;
  Expected<ol_dimensions_t> suggestGroupSize(ol_dimensions_t Items) override;
  Expected<uint32_t> countResidentGroups(const Launch &Shape) override;

  Error refusePacked(const Launch &What) const;
  Error refuseSlot(size_t Index, const ArgumentSlot &Given) const;
  Error refuseCount(size_t Wanted, size_t Given) const;

  Expected<L0Handle<ze_kernel_handle_t>> createHandle();
  Error addInstance(unsigned Index);
  Expected<Instance *> pickInstance(unsigned &Index);

  bool mayReachAnyManagedMemory(const Launch &What) const;
  Error refresh(Instance &Own, const Launch &What) REQUIRES(Own.Mutex);
  ze_result_t appendInOneCall(Instance &Own, Target To, const Launch &What)
      REQUIRES(Own.Mutex);
  Error appendStepwise(Instance &Own, Target To, const Launch &What)
      REQUIRES(Own.Mutex);
  Error appendWithExtras(Instance &Own, Target To, const Launch &What)
      REQUIRES(Own.Mutex);
  Error setArgument(Instance &Own, unsigned Index, const Launch &What)
      REQUIRES(Own.Mutex);

  L0DeviceCore &Device;
  L0Context &Context;
  const L0Module &Source;
  /// The driver's module that has the kernel, or null before the first handle.
  std::atomic<ze_module_handle_t> Module = nullptr;
  const KernelLayout *Layout;
  /// Whether one struct can hold the arguments.
  bool TakesPacked = false;
  /// Each instance is created on first use, and owned by the kernel.
  std::array<std::atomic<Instance *>, NumShards> Instances{};

  BlockingMutex NativeMutex;
  L0Handle<ze_kernel_handle_t> ForUser GUARDED_BY(NativeMutex);
  std::vector<L0Handle<ze_kernel_handle_t>> Adopted GUARDED_BY(NativeMutex);
};

} // namespace offload

#endif
