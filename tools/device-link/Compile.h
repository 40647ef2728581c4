//===- Compile.h - From device objects to SPIR-V modules --------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_TOOLS_DEVICE_LINK_COMPILE_H
#define OFFLOAD_TOOLS_DEVICE_LINK_COMPILE_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"

#include <string>
#include <vector>

namespace offload::link {

struct Inputs {
  /// The bitcode of the objects that the host's link takes.
  std::vector<std::string> Objects;
  /// Files that serve only for undefined symbols; see resolveSymbols.
  std::vector<std::string> Candidates = {};
  /// The symbols that the host code of those objects defines or uses.
  std::vector<std::string> HostSymbols = {};
  /// The hidden definitions among them.
  std::vector<std::string> HiddenSymbols = {};
  /// Shared libraries that the link reaches only through others. They offer
  /// nothing, but their regions may call a function that the link overrides.
  std::vector<std::string> Dependencies = {};
  /// The values of the host linker's --wrap.
  std::vector<std::string> Wrapped;
  bool AllowsDuplicates = false;
  /// Whether the result is a shared library.
  bool IsLibrary = false;
};

struct Compiled {
  /// Variants of the program in SPIR-V, the best first. The plugin loads the
  /// first variant that its driver accepts.
  std::vector<std::string> Modules;
  /// How many of the variants have all kernels. The later ones are for devices
  /// without double.
  size_t NumComplete = 0;
  /// The target regions that those later variants lack, as messages name them.
  std::vector<std::string> NeedDouble;
  /// Whether all of the program's own arithmetic is fast-math.
  bool FastMath = false;
  /// The shared libraries from which the program has imported code.
  std::vector<std::string> Imports;
  /// What a shared library offers to later links, if anything; see
  /// LibraryABI.h.
  std::string Exports;
};

/// Links \p Files with the device runtime, and lowers them
/// with the passes \p Pipeline.
llvm::Expected<Compiled> compile(const Inputs &Files, llvm::StringRef Pipeline);

/// Reads a file of the link. Under -S, clang embeds device code as text, which
/// this turns into bitcode.
llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
readInput(const std::string &Path);

/// Prints a warning of the link step.
void warn(const llvm::Twine &Message);

} // namespace offload::link

#endif
