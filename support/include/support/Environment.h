//===- Environment.h - Settings as people type them -------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Values are read without regard to letter case or surrounding spaces. A blank
// value counts as unset. An error names the setting and what it accepts.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_SUPPORT_ENVIRONMENT_H
#define OFFLOAD_SUPPORT_ENVIRONMENT_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <cstdint>
#include <optional>

namespace offload::env {

/// The trimmed value; empty if unset.
llvm::StringRef read(const char *Name);

/// The error for a value of \p Name that is not what \p Wanted describes.
llvm::Error refuse(const char *Name, const llvm::Twine &Wanted);

/// The index of the value in \p Choices.
llvm::Expected<unsigned> readChoice(const char *Name,
                                    llvm::ArrayRef<llvm::StringRef> Choices,
                                    unsigned Default = 0);

/// Takes 1/0, true/false, on/off and yes/no.
llvm::Expected<bool> readBool(const char *Name, bool Default = false);

/// Bytes from "64", "64M", "64 MB" or "64MiB". Suffixes are powers of 1024; a
/// bare number counts \p Unit bytes.
std::optional<uint64_t> parseSize(llvm::StringRef Text, uint64_t Unit = 1);

/// The setting in bytes, by the rules of parseSize.
llvm::Expected<uint64_t> readSize(const char *Name, uint64_t Default,
                                  uint64_t Unit = 1);

} // namespace offload::env

#endif
