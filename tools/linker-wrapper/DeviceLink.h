//===- DeviceLink.h - From device code to host objects ----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_TOOLS_LINKER_WRAPPER_DEVICELINK_H
#define OFFLOAD_TOOLS_LINKER_WRAPPER_DEVICELINK_H

#include "DeviceInputs.h"

namespace offload::wrapper {

/// The first argument of the run in which clang's wrapper takes this program
/// for the host's linker. Its value is a file for listObjects.
constexpr llvm::StringLiteral ListObjectsOption = "--list-objects=";

/// Has clang's wrapper link the device code, and returns the host's command
/// with the objects that hold the result. \p Self is the path of this program.
/// Returns nothing if another program has failed and said why.
llvm::Expected<std::optional<Words>> linkDeviceCode(const LinkCommand &Command,
                                                    const DeviceInputs &Inputs,
                                                    Workspace &Temporaries,
                                                    llvm::StringRef Self);

/// Keeps the objects that clang's wrapper has added to \p Arguments, and is
/// about to remove. Writes the paths of the copies to the file \p List.
llvm::Error listObjects(llvm::StringRef List,
                        llvm::ArrayRef<const char *> Arguments);

} // namespace offload::wrapper

#endif
