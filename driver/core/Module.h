//===- Module.h - Modules ---------------------------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef ZEP_CORE_MODULE_H
#define ZEP_CORE_MODULE_H

#include "Context.h"
#include "NativeBinary.h"

#include "llvm/ADT/StringMap.h"

namespace zep {

/// Immutable.
class BuildLog : public Object {
public:
  explicit BuildLog(std::string Text)
      : Object(ObjectKind::BuildLog), Text(std::move(Text)) {}

  const std::string Text;
};

/// Has code from the start or, if it has imports, once it is linked.
/// Thread-safe, except that nothing else may use it while it is being linked.
class Module : public Object {
public:
  static Expected<Ref<Module>> create(Context &Owner, Device &Dev,
                                      const ze_module_desc_t &Desc,
                                      std::string &Log);
  static Error link(llvm::ArrayRef<Module *> Modules, std::string &Log);
  ~Module() override;

  bool isLinked() const { return Code != nullptr; }
  backend::Module &code() const { return *Code; }
  const compiler::ProgramInfo &info() const {
    return (Resolved ? Resolved : Own.Source)->Info;
  }
  /// As the client gave it, before any linking.
  const compiler::ProgramInfo &ownInfo() const { return Own.Source->Info; }
  std::vector<uint8_t> nativeBinary() const { return Own.write(Dev.Hardware); }

  /// An index into info().Kernels.
  Expected<size_t> findKernel(llvm::StringRef Name) const;
  Error findGlobal(llvm::StringRef Name, size_t *Size, void **Address) const;
  Expected<void *> findFunction(llvm::StringRef Name) const;

  void noteLaunch() {
    // Reading first keeps the line shared between threads that launch.
    if (!Launched.load(std::memory_order_relaxed))
      Launched = true;
  }

  Context &Owner;
  Device &Dev;

private:
  Module(Context &Owner, Device &Dev)
      : Object(ObjectKind::Module, &Owner), Owner(Owner), Dev(Dev) {}

  Error build(const ze_module_desc_t &Desc, std::string &Log);
  Error translate(const ze_module_desc_t &Desc, std::string &Log);
  Error load(std::string &Log);
  Error relocate(llvm::ArrayRef<Module *> Modules);
  /// Makes the variables known as device memory.
  Error expose();
  void unload();
  Error checkLinked() const;
  void close() override;

  /// It has no code if the module has imports.
  NativeBinary Own;
  std::unique_ptr<compiler::Program> Resolved;
  std::unique_ptr<backend::Module> Code;
  llvm::StringMap<size_t> KernelIndices;
  std::vector<const void *> Variables;
  /// The modules whose variables this one's code uses.
  std::vector<Ref<Module>> Exporters;
  std::atomic<bool> Launched = false;
};

} // namespace zep

#endif
