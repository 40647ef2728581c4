//===- Native.h - SYCL's names for Level Zero -------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_UNITTESTS_SYCL_NATIVE_H
#define OFFLOAD_UNITTESTS_SYCL_NATIVE_H

#include "Common.h"
#include "LevelZero.h"

#include <sycl/ext/oneapi/backend/level_zero.hpp>

constexpr sycl::backend LevelZero = sycl::backend::ext_oneapi_level_zero;
using Ownership = sycl::ext::oneapi::level_zero::ownership;

/// The ordinal of the device's first queue group with that ability.
inline std::optional<uint32_t>
findQueueGroup(const sycl::device &Device,
               ze_command_queue_group_property_flag_t Flag) {
  std::array<ze_command_queue_group_properties_t, 8> Groups;
  Groups.fill({ZE_STRUCTURE_TYPE_COMMAND_QUEUE_GROUP_PROPERTIES});
  uint32_t Count = Groups.size();
  ZE(zeDeviceGetCommandQueueGroupProperties,
     sycl::get_native<LevelZero>(Device), &Count, Groups.data());
  for (uint32_t I = 0; I < Count; ++I)
    if (Groups[I].flags & Flag)
      return I;
  return std::nullopt;
}

#endif
