//===- NullLaunches.cpp - A driver whose launches do nothing --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// It is opened in the loader's place. It links the bundled driver, so that
// dlsym finds every other function there.
//
//===----------------------------------------------------------------------===//

#include "support/LevelZero.h"

ze_result_t zeKernelSetArgumentValue(ze_kernel_handle_t, uint32_t, size_t,
                                     const void *) {
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeKernelSetGroupSize(ze_kernel_handle_t, uint32_t, uint32_t,
                                 uint32_t) {
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeCommandListAppendLaunchKernel(ze_command_list_handle_t,
                                            ze_kernel_handle_t,
                                            const ze_group_count_t *,
                                            ze_event_handle_t, uint32_t,
                                            ze_event_handle_t *) {
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeCommandListAppendLaunchKernelWithArguments(
    ze_command_list_handle_t, ze_kernel_handle_t, ze_group_count_t,
    ze_group_size_t, void **, const void *, ze_event_handle_t, uint32_t,
    ze_event_handle_t *) {
  return ZE_RESULT_SUCCESS;
}
