//===- L0Kernel.h - A Level Zero kernel -------------------------*- C++ -*-===//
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
  /// \p Layout is null for native code without SPIR-V; else it must outlive the
  /// kernel.
  L0Kernel(GenericProgramTy &Program, ze_module_handle_t Module, StringRef Name,
           const KernelLayout *Layout);

  /// Appends a checked launch. \p Done and \p After may be null.
  Error append(ze_command_list_handle_t List, const Launch &What,
               ze_event_handle_t Done, ze_event_handle_t *After);

private:
  Error create() override;

  Error unpack(Launch &Packed) const override;
  Error checkSlots(ArrayRef<ArgumentSlot> Slots) const override;
  Expected<uint32_t> suggestGroupSize() override;
  Error setState(const Launch &What);

  L0Device &Device;
  L0Context &Context;
  ze_module_handle_t Module;
  const KernelLayout *Layout;
  L0Handle<ze_kernel_handle_t> Handle;

  /// The driver keeps arguments and sizes in the handle until the append.
  std::mutex Mutex;
  ze_kernel_indirect_access_flags_t IndirectAccess = 0;
  std::vector<void *> ArgumentPointers;
};

} // namespace offload

#endif
