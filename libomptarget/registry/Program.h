//===- Program.h - A library's image on one device --------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIBOMPTARGET_REGISTRY_PROGRAM_H
#define OFFLOAD_LIBOMPTARGET_REGISTRY_PROGRAM_H

#include "DeviceServices.h"
#include "Kernel.h"
#include "Library.h"

#include <map>

namespace omptarget {

/// Shared by its device and the regions that are running. Thread-safe.
class Program {
public:
  struct Variable {
    const Library::Symbol *Host;
    char *Device;
  };

  using List = ArrayRef<std::shared_ptr<Program>>;

  /// Sets the runtime's variables and runs the constructors. Where one of
  /// \p Earlier has a variable that is the same on the host, uses that copy.
  static Expected<std::shared_ptr<Program>>
  load(std::shared_ptr<const Library> Source, OffloadDevice &Target,
       DeviceServices &Services, int DeviceNum, int NumDevices, List Earlier);
  ~Program();

  /// The kernel for `Source->Kernels[Index]`.
  Expected<const Kernel &> getKernel(size_t Index);

  const std::shared_ptr<const Library> Source;
  std::vector<Variable> Variables;

private:
  struct LazyKernel {
    std::once_flag Found;
    std::string Failure;
    Kernel Code;
  };

  struct SharedVariable {
    char *Device;
    /// Null if it is in this image. Otherwise keeps the other loaded.
    std::shared_ptr<Program> Owner;
  };

  Program(std::shared_ptr<const Library> Source, OffloadDevice &Target,
          DeviceServices &Services, int DeviceNum);

  /// Null if the image has none.
  Expected<ol_symbol_handle_t> findSymbol(const std::string &Name,
                                          ol_symbol_kind_t Kind);
  Expected<char *> findVariable(const std::string &Name, size_t Size);
  Error read(void *To, const char *From, size_t Size);
  Error write(char *To, const void *From, size_t Size);
  /// False if the image has no such variable.
  template <typename T>
  Expected<bool> readIfPresent(const std::string &Name, T &Value);
  /// Calls \p GetValue only if the image has the variable.
  template <typename T>
  Error publish(const char *Name, llvm::function_ref<Expected<T>()> GetValue);

  /// Why the image lacks the kernel \p Name.
  std::string explainOmitted(StringRef Name) const;
  Error checkSomeKernelRuns();
  Error bindVariables();
  /// In SharedVariables.cpp.
  Error shareVariables(List Earlier);
  Expected<ompabi::IndirectCallTable> makeIndirectCallTable();
  Error initialize(int NumDevices, List Earlier);
  Error runIfPresent(const char *Name);
  Error lookUp(Kernel &Code, const std::string &Name);

  OffloadDevice &Target;
  DeviceServices &Services;
  int DeviceNum;
  Buffer IndirectCalls;
  /// By the host's address, and whether it is that variable's guard.
  std::map<std::pair<char *, bool>, SharedVariable> Shared;
  Owned<ol_program_handle_t, olDestroyProgram> Handle;
  std::vector<LazyKernel> Kernels;
  /// A process id; 0 until the constructors have run.
  int ConstructedBy = 0;
  /// What an OMPT tool knows the image by.
  uint64_t ToolId = 0;
};

} // namespace omptarget

#endif
