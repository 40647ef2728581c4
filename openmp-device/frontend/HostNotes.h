//===- HostNotes.h - What the host's pass tells the device's ----*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The notes travel as metadata in the host's bitcode, which clang hands to the
// device's pass anyway.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_OPENMP_DEVICE_FRONTEND_HOSTNOTES_H
#define OFFLOAD_OPENMP_DEVICE_FRONTEND_HOSTNOTES_H

#include "Mend.h"

namespace offload::frontend {

struct HostNote {
  std::string Key, Value;
};

void addHostNote(llvm::Module &Host, StringRef Topic, StringRef Key,
                 StringRef Value = "");
/// In the order in which they were added. Empty in the host's pass, and if the
/// driver runs the device's without it, as under -fsyntax-only.
ArrayRef<HostNote> getHostNotes(CompilerInstance &Compiler, StringRef Topic);

} // namespace offload::frontend

#endif
