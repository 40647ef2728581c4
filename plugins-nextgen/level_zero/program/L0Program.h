//===- L0Program.h - A loaded image -----------------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_L0PROGRAM_H
#define OFFLOAD_L0PROGRAM_H

#include "GenericProgram.h"
#include "L0Module.h"

namespace offload {

class L0Device;
class L0Program;

/// The programs of a device that a new one may import from, oldest first.
struct L0LinkSet {
  /// Held during a link, which changes the modules that take part.
  std::mutex Mutex;
  std::vector<L0Program *> Programs;
};

class L0Program final : public GenericProgramTy {
public:
  static Error check(L0Device &Device, const DeviceImage &Image);
  static Expected<std::shared_ptr<GenericProgramTy>>
  load(L0Device &Device, const DeviceImage &Image,
       const ProgramOptions &Options);
  /// Runs the constructors too.
  static Expected<std::shared_ptr<GenericProgramTy>>
  linkInputs(L0Device &Device, ArrayRef<LinkInput> Inputs,
             const ProgramOptions &Options);
  /// Constructors and destructors stay the business of whoever built \p Raw.
  static Expected<std::shared_ptr<GenericProgramTy>>
  adopt(L0Device &Device, ze_module_handle_t Raw, olx_ownership_t Ownership);

  explicit L0Program(L0Device &Device);
  ~L0Program() override;

  Error construct() override;
  std::vector<StringRef> listKernels() const override;
  Expected<StringRef> getBinary() override;
  Expected<void *> getNativeModule() const override;

private:
  Expected<std::unique_ptr<GenericKernelTy>>
  loadKernel(StringRef Name) override;
  Expected<std::optional<GlobalTy>> findGlobal(StringRef Name) override;
  Expected<void *> findFunction(StringRef Name) override;
  void withdraw() override;
  Error destruct() override;

  static Expected<std::shared_ptr<GenericProgramTy>>
  build(L0Device &Device, ArrayRef<L0Recipe> Recipes,
        const ProgramOptions &Options);
  Error link(std::string *Log);
  Error checkSingleModule() const;
  bool exports(StringRef Name) const;
  Expected<SmallVector<StringRef>>
  chooseProviders(ArrayRef<L0Program *> Candidates);
  Error runSpecialKernels(bool AtLoad);
  Expected<std::shared_ptr<void>> publishCallTable(const L0Module &Module,
                                                   StringRef Prefix);

  L0Device &Device;
  L0Context &Context;
  /// Before the modules, so that what they import outlives them.
  std::vector<std::shared_ptr<L0Program>> Providers;
  std::vector<L0Module> Modules;
  bool Constructed = false;
  std::mutex BinaryMutex;
  std::string Binary;
};

} // namespace offload

#endif
