//===- Environment.h - Values as people type them ---------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Settings.h builds on these functions. Call them directly only for a variable
// that another program defines, or for a part of a setting's value.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_SUPPORT_ENVIRONMENT_H
#define OFFLOAD_SUPPORT_ENVIRONMENT_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <cstdint>
#include <optional>

namespace offload::env {

/// The variable's value without surrounding spaces; empty if it is unset.
llvm::StringRef read(const char *Name);

/// Sets the variable for this process and its children.
void set(const char *Name, const llvm::Twine &Value);

/// The error for a value of \p Name that is not what \p Wanted describes.
llvm::Error refuse(const char *Name, const llvm::Twine &Wanted);

/// Parses 1/0, true/false, on/off and yes/no, in any letter case.
std::optional<bool> parseSwitch(llvm::StringRef Text);

/// Bytes from "64", "64M", "64 MB" or "64MiB". Suffixes are powers of 1024; a
/// bare number counts \p Unit bytes.
std::optional<uint64_t> parseSize(llvm::StringRef Text, uint64_t Unit = 1);

/// The shortest text that parseSize turns into \p Bytes, such as "64M".
std::string formatSize(uint64_t Bytes);

} // namespace offload::env

#endif
