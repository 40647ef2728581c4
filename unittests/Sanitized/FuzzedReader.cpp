//===- FuzzedReader.cpp - The SPIR-V reader, for the fuzzer ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The fuzzer must see the reader's coverage, so the reader runs in its process.
// The reader needs the shared LLVM and the fuzzer has a static one, so the
// reader is a library that the fuzzer opens.
//
//===----------------------------------------------------------------------===//

#include "Programs.h"

#include "llvm/IR/LLVMContext.h"

/// Sets \p Cause if the module is refused.
extern "C" void translateForFuzzer(llvm::StringRef SPIRV,
                                   llvm::StringRef Options,
                                   std::optional<std::string> &Cause) {
  llvm::LLVMContext Context;
  std::string Log;
  if (auto Result = zep::compiler::translate(SPIRV, Options, Context, Log);
      !Result)
    Cause = toString(Result.takeError());
}
