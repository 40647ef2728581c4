//===- Driver.cpp - The one driver ----------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Driver.h"

using namespace llvm;
using namespace zep;

Driver::Driver(Expected<backend::DeviceList> Opened)
    : Object(ObjectKind::Driver) {
  createHandle();
  Error Err = std::move(Opened).moveInto(Hardware);
  if (!Err)
    Err = Topology::arrange(Hardware).moveInto(Shown);
  Problem = toString(std::move(Err));
}

Error Driver::checkHasDevices() const {
  if (devices().empty())
    return makeError(ZE_RESULT_ERROR_UNINITIALIZED, Problem);
  return Error::success();
}
