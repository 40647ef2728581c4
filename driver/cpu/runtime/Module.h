//===- Module.h - Generated code in this process ----------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef ZEP_CPU_RUNTIME_MODULE_H
#define ZEP_CPU_RUNTIME_MODULE_H

#include "Backend.h"
#include "cpu/KernelABI.h"

namespace zep::cpu {

/// Immutable. Its module owns it.
struct Kernel final : backend::Kernel {
  const backend::KernelFacts &facts() const override { return Facts; }
  Expected<uint32_t> maxCooperativeGroups(uint32_t, uint32_t) const override {
    return CooperativeGroups;
  }

  const compiler::KernelInfo *Info = nullptr;
  void *Entry = nullptr;
  KernelPlan Plan{};
  backend::KernelFacts Facts;
  uint32_t CooperativeGroups = 0;
  /// Where in the argument block the Local arguments are.
  std::vector<size_t> LocalSlots;
};

// As Device's codeTarget, generate and load.
std::string describeTarget();
Expected<std::string> generateObject(const compiler::Program &Source,
                                     std::string &Log);
Expected<std::unique_ptr<backend::Module>>
loadModule(const compiler::ProgramInfo &Info, llvm::StringRef Object,
           unsigned Cores, std::string &Log);

} // namespace zep::cpu

#endif
