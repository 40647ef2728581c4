//===- CompilerUse.h - Keeps calls out of a destroyed LLVM ------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The shared LLVM's static objects are destroyed at exit, before any exit
// handler or static object that is older than they are. Such a caller can still
// use and destroy its modules, but cannot build more.
//
//===----------------------------------------------------------------------===//

#ifndef ZEP_CORE_COMPILERUSE_H
#define ZEP_CORE_COMPILERUSE_H

#include "Error.h"

#include "llvm/ADT/STLFunctionalExtras.h"

namespace zep {

/// Held around all that may enter the compiler library. Exit waits for it.
class CompilerUse {
public:
  CompilerUse();
  ~CompilerUse();
  CompilerUse(const CompilerUse &) = delete;

  bool isAllowed() const { return Allowed; }

  /// Runs \p Work, which may load LLVM and make more of its static objects.
  static Error build(llvm::function_ref<Error()> Work);

private:
  bool Allowed;
};

} // namespace zep

#endif
