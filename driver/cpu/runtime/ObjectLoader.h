//===- ObjectLoader.h - Links an object file into the process ---*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef ZEP_CPU_RUNTIME_OBJECTLOADER_H
#define ZEP_CPU_RUNTIME_OBJECTLOADER_H

#include "cpu/KernelABI.h"

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <memory>

namespace zep::cpu {

/// An object file in memory, ready to run. It shares no names with any other,
/// and all its memory is freed with it. Thread-safe.
class LoadedObject {
public:
  /// Links \p Object against \p Services, libm and the compiler's run time.
  static llvm::Expected<std::unique_ptr<LoadedObject>>
  load(llvm::StringRef Object, const ServiceTable &Services);

  virtual ~LoadedObject() = default;

  /// Returns the address of \p Symbol, or null if the object does not define
  /// it.
  virtual void *find(llvm::StringRef Symbol) const = 0;
};

} // namespace zep::cpu

#endif
