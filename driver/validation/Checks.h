//===- Checks.h - Checks that only strict mode makes ------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Rules that cost nothing to check are enforced where they apply, in any mode.
//
//===----------------------------------------------------------------------===//

#ifndef ZEP_VALIDATION_CHECKS_H
#define ZEP_VALIDATION_CHECKS_H

#include "Object.h"

#include "llvm/ADT/ArrayRef.h"

namespace zep {
struct Command;
} // namespace zep

namespace zep::strict {

/// Whether \p List may use the objects and the memory of \p Next.
Error checkCommand(const CommandList &List, const Command &Next);

/// Whether the host may wait for \p Subject.
Error checkHostWait(Event &Subject);

/// Whether \p Modules were built to export what \p Importer takes from them.
Error checkLink(const Module &Importer, llvm::ArrayRef<Module *> Modules);

/// Whether \p Subject is idle and has no children.
Error checkDestroy(const Object &Subject);

} // namespace zep::strict

#endif
