//===- DeviceInputs.h - The device code of a link's files -------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_TOOLS_LINKER_WRAPPER_DEVICEINPUTS_H
#define OFFLOAD_TOOLS_LINKER_WRAPPER_DEVICEINPUTS_H

#include "LinkCommand.h"

#include "llvm/Object/OffloadBinary.h"

namespace offload::wrapper {

/// The names of an object's global symbols on the host, each with a null.
struct HostSymbols {
  /// Defined or not.
  std::string All;
  /// The definitions that other libraries cannot see.
  std::string Hidden;
};

/// An object, or a member of an archive, that holds device code.
struct DeviceObject {
  std::string Name;
  std::vector<llvm::object::OffloadFile> Code;
  HostSymbols Symbols;
  bool IsBitcode;
};

/// A shared library that exports device code.
struct DeviceLibrary {
  std::string Path;
  /// The word of the host's command that leads to it.
  size_t Index;
};

struct DeviceInputs {
  /// What the host's linker takes, in its order.
  std::vector<DeviceObject> Taken;
  /// The members of archives that it leaves out.
  std::vector<DeviceObject> LeftOut;
  std::vector<DeviceLibrary> Libraries;
  /// More such libraries, which the command reaches only through others.
  Words Dependencies;
  /// All shared libraries of the command, and its archives without device code.
  Words HostLibraries;
};

/// Finds the device code among the files of \p Command. If an archive has some,
/// a trial run of the host's linker tells which members count. Returns nothing
/// if the host's link fails, which has then said why.
llvm::Expected<std::optional<DeviceInputs>>
findDeviceInputs(const LinkCommand &Command, Workspace &Temporaries);

} // namespace offload::wrapper

#endif
