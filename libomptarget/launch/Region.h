//===- Region.h - Running a target region -----------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIBOMPTARGET_LAUNCH_REGION_H
#define OFFLOAD_LIBOMPTARGET_LAUNCH_REGION_H

#include "DataEnvironment.h"
#include "DeviceServices.h"
#include "Kernel.h"
#include "MapList.h"

namespace omptarget {

/// Maps \p Items, runs \p Code, and unmaps the items. Returns when the results
/// are on the host.
Error runRegion(DataEnvironment &On, DeviceServices &Services,
                const CallSite &Where, const Kernel &Code,
                const LaunchRequest &Request, MapList &Items);

} // namespace omptarget

#endif
