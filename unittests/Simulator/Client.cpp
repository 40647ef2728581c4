//===- Client.cpp - A plain Level Zero client -----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Client.h"

#include <cstring>

namespace offload::test {

void require(ze_result_t Result, const char *Call) {
  if (Result == ZE_RESULT_SUCCESS)
    return;
  std::fprintf(stderr, "%s returned %#x\n", Call, Result);
  std::_Exit(1);
}

Client::Client() {
  // A forked child would have a driver, but no GPU under it.
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  MUST(zeInit(ZE_INIT_FLAG_GPU_ONLY));
  uint32_t One = 1;
  ze_driver_handle_t Driver;
  MUST(zeDriverGet(&One, &Driver));
  MUST(zeDeviceGet(Driver, &One, &Device));
  ze_context_desc_t Description = {ZE_STRUCTURE_TYPE_CONTEXT_DESC};
  MUST(zeContextCreate(Driver, &Description, &Context));
}

Client::~Client() {
  for (; !Cleanups.empty(); Cleanups.pop_back())
    Cleanups.back()();
  zeContextDestroy(Context);
}

void *Client::allocateBytes(size_t Size) {
  ze_host_mem_alloc_desc_t Description = {
      ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC};
  void *Memory;
  MUST(zeMemAllocHost(Context, &Description, Size, 64, &Memory));
  destroyLater([=, this] { zeMemFree(Context, Memory); });
  return std::memset(Memory, 0, Size);
}

std::vector<ze_kernel_handle_t> Client::build(const std::string &Source,
                                              const char *Options) {
  constexpr auto OpenCLSource = ze_module_format_t(3);
  ze_device_compute_properties_t Compute = {
      ZE_STRUCTURE_TYPE_DEVICE_COMPUTE_PROPERTIES};
  MUST(zeDeviceGetComputeProperties(Device, &Compute));
  std::vector<ze_kernel_handle_t> Kernels;
  for (uint32_t Width :
       std::span(Compute.subGroupSizes, Compute.numSubGroupSizes)) {
    std::string Text =
        "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
        "#define KERNEL __attribute__((intel_reqd_sub_group_size(WIDTH))) "
        "kernel void run\n" +
        Source;
    std::string Flags =
        "-cl-std=CL3.0 -DWIDTH=" + std::to_string(Width) + " " + Options;
    ze_module_desc_t Description = {
        .stype = ZE_STRUCTURE_TYPE_MODULE_DESC,
        .format = OpenCLSource,
        .inputSize = Text.size() + 1,
        .pInputModule = reinterpret_cast<const uint8_t *>(Text.c_str()),
        .pBuildFlags = Flags.c_str()};
    ze_module_handle_t Module;
    ze_module_build_log_handle_t Log;
    if (ze_result_t Result =
            zeModuleCreate(Context, Device, &Description, &Module, &Log)) {
      size_t Size = 0;
      MUST(zeModuleBuildLogGetString(Log, &Size, nullptr));
      std::string Words(Size, 0);
      MUST(zeModuleBuildLogGetString(Log, &Size, Words.data()));
      require(Result, Words.c_str());
    }
    MUST(zeModuleBuildLogDestroy(Log));
    ze_kernel_desc_t Named = {.stype = ZE_STRUCTURE_TYPE_KERNEL_DESC,
                              .pKernelName = "run"};
    MUST(zeKernelCreate(Module, &Named, &Kernels.emplace_back()));
    destroyLater([Module, Kernel = Kernels.back()] {
      zeKernelDestroy(Kernel);
      zeModuleDestroy(Module);
    });
  }
  EXPECT_FALSE(Kernels.empty());
  return Kernels;
}

ze_result_t
Client::submit(const std::function<void(ze_command_list_handle_t)> &Append,
               bool OnCopyEngine) {
  uint32_t Count = 8, Ordinal = 0;
  std::vector<ze_command_queue_group_properties_t> Groups(
      Count, {ZE_STRUCTURE_TYPE_COMMAND_QUEUE_GROUP_PROPERTIES});
  MUST(zeDeviceGetCommandQueueGroupProperties(Device, &Count, Groups.data()));
  while (OnCopyEngine == bool(Groups.at(Ordinal).flags &
                              ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE))
    ++Ordinal;

  ze_command_queue_desc_t QueueDescription = {
      .stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC,
      .ordinal = Ordinal,
      .mode = ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS};
  ze_command_list_desc_t ListDescription = {
      .stype = ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC,
      .commandQueueGroupOrdinal = Ordinal};
  ze_command_queue_handle_t Queue;
  ze_command_list_handle_t List;
  MUST(zeCommandQueueCreate(Context, Device, &QueueDescription, &Queue));
  MUST(zeCommandListCreate(Context, Device, &ListDescription, &List));
  Append(List);
  MUST(zeCommandListClose(List));
  MUST(zeCommandQueueExecuteCommandLists(Queue, 1, &List, nullptr));
  ze_result_t Result = zeCommandQueueSynchronize(Queue, UINT64_MAX);
  if (Result == ZE_RESULT_SUCCESS) {
    MUST(zeCommandListDestroy(List));
    MUST(zeCommandQueueDestroy(Queue));
  }
  return Result;
}

unsigned Client::getWidth(ze_kernel_handle_t Kernel) {
  ze_kernel_properties_t Properties = {ZE_STRUCTURE_TYPE_KERNEL_PROPERTIES};
  MUST(zeKernelGetProperties(Kernel, &Properties));
  return Properties.requiredSubgroupSize;
}

bool Client::hasDoubles() const {
  ze_device_module_properties_t Properties = {
      ZE_STRUCTURE_TYPE_DEVICE_MODULE_PROPERTIES};
  MUST(zeDeviceGetModuleProperties(Device, &Properties));
  return Properties.flags & ZE_DEVICE_MODULE_FLAG_FP64;
}

} // namespace offload::test
