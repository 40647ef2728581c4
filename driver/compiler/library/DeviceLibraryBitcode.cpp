//===- DeviceLibraryBitcode.cpp - The compiled device library -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "DeviceLibraryBitcode.h"

#include "DeviceLibrary.h"

llvm::StringRef zep::compiler::getDeviceLibraryBitcode() {
  return {reinterpret_cast<const char *>(DeviceLibrary), sizeof(DeviceLibrary)};
}
