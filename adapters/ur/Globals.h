//===- Globals.h - A device_global in several programs ----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_ADAPTERS_UR_GLOBALS_H
#define OFFLOAD_ADAPTERS_UR_GLOBALS_H

#include "Errors.h"
#include "Object.h"

#include <map>

namespace adapter {

/// A global variable of a loaded program.
struct Variable {
  static Expected<Variable> find(ol_program_handle_t In, const char *Name);
  char *Address = nullptr;
  size_t Size = 0;
};

/// Works around a fault of icpx, which defines a device_global that is not
/// static in every module made from its file. The SYCL runtime then copies to
/// and from any of those definitions. This class redirects each copy to the
/// module whose code uses the variable. Each context has one. Thread-safe.
class Globals {
public:
  /// Notes the variables of a new program. \p Inputs are the SPIR-V modules or
  /// native binaries that it was built from.
  Error add(ol_device_handle_t On, ol_program_handle_t Program,
            ArrayRef<StringRef> Inputs);
  void remove(ol_program_handle_t Program);

  /// Calls \p Copy to enqueue a transfer for each definition that \p Name in \p
  /// Program should refer to.
  Error transfer(ol_queue_handle_t OffloadQueue, ol_device_handle_t On,
                 ol_program_handle_t Program, const char *Name, bool Writes,
                 llvm::function_ref<Error(Variable)> Copy);

private:
  struct Definitions {
    /// The programs that define the variable, by whether their code uses it.
    SmallVector<ol_program_handle_t, 1> Used, Unused;
    /// If the host writes the variable before a program that uses it is loaded,
    /// the value waits in this unused definition. Written is the end of the
    /// last such write.
    ol_program_handle_t StandIn = nullptr;
    OwnedEvent Written;
  };

  BlockingMutex Mutex;
  std::map<std::pair<ol_device_handle_t, std::string>, Definitions> Known
      GUARDED_BY(Mutex);
};

} // namespace adapter

#endif
