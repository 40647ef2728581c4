//===- Describe.h - Names symbols in the user's terms -----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_OPENMP_DEVICE_PASSES_COMMON_DESCRIBE_H
#define OFFLOAD_OPENMP_DEVICE_PASSES_COMMON_DESCRIBE_H

#include "llvm/IR/Function.h"

namespace offload::link {

/// How a message names the function, target region or variable \p Symbol.
std::string describe(llvm::StringRef Symbol);

inline std::string describe(const llvm::GlobalValue &Symbol) {
  return describe(Symbol.getName());
}

/// The function that \p I was written in, and its `<file>:<line>`. The place is
/// empty if the front end has left no mark of SourcePlaces.h.
struct Origin {
  explicit Origin(const llvm::Instruction &I);
  explicit Origin(const llvm::Function &F);
  Origin(llvm::StringRef Symbol, llvm::StringRef Place)
      : Symbol(Symbol), Place(Place) {}

  /// The start of a message about the code: `<file>:<line>: in 'name': `.
  std::string introduce() const;

  llvm::StringRef Symbol, Place;
  /// Whether these come from the instruction itself. If not, they are those of
  /// the function that has it now, perhaps by inlining.
  bool IsExact = false;
};

/// How a message names \p Code in a sentence: `'name' (<file>:<line>)`.
std::string describe(const Origin &Code);

} // namespace offload::link

#endif
