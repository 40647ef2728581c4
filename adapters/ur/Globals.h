//===- Globals.h - A device_global in several programs ----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_ADAPTERS_UR_GLOBALS_H
#define OFFLOAD_ADAPTERS_UR_GLOBALS_H

#include "Errors.h"
#include "Object.h"

#include <map>
#include <mutex>

namespace adapter {

/// A global variable of a loaded program.
struct Variable {
  static Expected<Variable> find(ol_program_handle_t In, const char *Name);
  char *Address = nullptr;
  size_t Size = 0;
};

/// icpx defines a device_global that is not static in each module of its file,
/// and the SYCL runtime copies to and from any of those. This leads the copies
/// to the module whose code uses the variable. One for each context.
/// Thread-safe.
class Globals {
public:
  /// \p Inputs are the SPIR-V or the native binaries that \p Program is made
  /// of.
  Error add(ol_device_handle_t On, ol_program_handle_t Program,
            ArrayRef<StringRef> Inputs);
  void remove(ol_program_handle_t Program);

  /// Enqueues \p Copy for the variable that is meant by \p Name in \p Program.
  Error transfer(ol_queue_handle_t Lane, ol_device_handle_t On,
                 ol_program_handle_t Program, const char *Name, bool Writes,
                 llvm::function_ref<Error(Variable)> Copy);

private:
  struct Definitions {
    SmallVector<ol_program_handle_t, 1> Used, Unused;
    /// The unused one that was written while no other was loaded, and the end
    /// of the last such write.
    ol_program_handle_t StandIn = nullptr;
    OwnedEvent Written;
  };

  std::mutex Mutex;
  std::map<std::pair<ol_device_handle_t, std::string>, Definitions> Known;
};

} // namespace adapter

#endif
