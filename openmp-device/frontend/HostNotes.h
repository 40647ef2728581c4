//===- HostNotes.h - What the host's pass tells the device's ----*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A note is a pair of strings under a topic. The notes travel as metadata in
// the host's bitcode, which clang hands to the device's pass anyway.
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
/// Returns the notes of \p Topic in the order in which they were added. There
/// are none in the host's pass, or if clang runs only the device's pass.
ArrayRef<HostNote> getHostNotes(CompilerInstance &Compiler, StringRef Topic);

} // namespace offload::frontend

#endif
