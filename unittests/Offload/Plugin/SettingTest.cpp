//===- SettingTest.cpp - Each setting has its effect ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Spy.h"

#include "support/Environment.h"

namespace offload::test {
namespace {

using SettingTest = SpyTest;
using testing::HasSubstr;

TEST(Sizes, AreReadAsPeopleTypeThem) {
  for (const char *Text : {"64M", "64MiB", " 64 mb ", "65536k", "67108864 B"})
    EXPECT_EQ(env::parseSize(Text), 64U << 20) << Text;
  EXPECT_EQ(env::parseSize("3", 1024), 3072U);
  for (const char *Text : {"", "-1", "1.5M", "M", "4x", "4Mi", "99999999999T"})
    EXPECT_EQ(env::parseSize(Text), std::nullopt) << Text;
}

TEST_F(SettingTest, ABadValueIsRefusedByName) {
  const std::pair<const char *, const char *> Cases[] = {
      {"LIBOFFLOAD_LEVEL_ZERO_DRIVER", "intel"},
      {"LIBOFFLOAD_LEVEL_ZERO_CACHE_SIZE", "big"},
      {"LIBOFFLOAD_LEVEL_ZERO_COPY_THREADS", "65"},
      {"LIBOFFLOAD_LEVEL_ZERO_COPY_THREADS", "on"},
      {"LIBOFFLOAD_LEVEL_ZERO_FAST_MATH", "faster"},
      {"LIBOFFLOAD_LEVEL_ZERO_LARGE_POOL_SIZE", "1.5G"},
      {"LIBOFFLOAD_LEVEL_ZERO_REGISTER_FILE", "a=huge"},
      {"LIBOFFLOAD_LEVEL_ZERO_REGISTER_FILE", "[=large"},
      {"LIBOFFLOAD_LEVEL_ZERO_SUB_GROUP_SIZE", "12"},
      {"LIBOFFLOAD_LEVEL_ZERO_SUB_GROUP_SIZE", "=16"},
      {"LIBOFFLOAD_LEVEL_ZERO_SHOW_BUILD_LOG", "maybe"},
      {"LIBOFFLOAD_LEVEL_ZERO_USE_COPY_OFFLOAD_HINT", "2"},
      {"LIBOMPTARGET_LEVEL_ZERO_COMMAND_MODE", "fast"},
      {"LIBOMPTARGET_LEVEL_ZERO_STAGING_BUFFER_SIZE", "-4"},
      {"LIBOMPTARGET_LEVEL_ZERO_MEMORY_POOL", "4,device"},
      {"LIBOMPTARGET_LEVEL_ZERO_MEMORY_POOL", "device,1,0"},
      {"LIBOMPTARGET_LEVEL_ZERO_MEMORY_POOL", "device,1,2,3,4"},
      {"LIBOMPTARGET_LEVEL_ZERO_MEMORY_POOL", "gpu"},
      {"ZET_ENABLE_PROGRAM_DEBUGGING", "please"}};
  for (auto [Name, Value] : Cases) {
    set(Name, Value);
    EXPECT_FAILS(olInit(), INVALID_VALUE,
                 std::string(Name) + "='" + Value + "'");
    set(Name, " ");
  }
  start();
}

TEST_F(SettingTest, CompilationOptionsComeInUpstreamsOrder) {
  set("LIBOMPTARGET_LEVEL_ZERO_COMPILATION_OPTIONS",
      "-g  -foffload-fp32-prec-div -ftarget-compile-fast "
      "-foffload-fp32-prec-sqrt");
  watchBuilds();
  start();
  load("StoreIds.spv");
  EXPECT_EQ(BuildFlags,
            "-cl-std=CL2.0 -g -ze-fp32-correctly-rounded-divide-sqrt -igc_opts "
            "'PartitionUnit=1,SubroutineThreshold=50000' "
            "-ze-fp32-correctly-rounded-divide-sqrt -cl-take-global-address "
            "-ze-opt-greater-than-4GB-buffer-required");
}

TEST_F(SettingTest, MemoryPool) {
  size_t Asked = 0;
  SPY(zeMemAllocDevice) = [&](auto Context, auto Desc, size_t Size,
                              auto... Rest) {
    Asked = Size;
    return REAL(zeMemAllocDevice)(Context, Desc, Size, Rest...);
  };
  constexpr size_t MiB = 1 << 20, Unpooled = MiB - 1;
  const std::pair<const char *, size_t> Cases[] = {
      {"", 4 * MiB},
      {"0", Unpooled},
      {"device", 4 * MiB},
      {"device,0", Unpooled},
      {"host,0", 4 * MiB},
      {"Device, 2MiB, 8", 8 * MiB},
      {"device,512K", Unpooled},
      {"device,1,4,3", Unpooled},
      {"shared,2,device,1,2", 2 * MiB},
      {"all,1,3,device,1,2", 3 * MiB}};
  for (auto [Value, Block] : Cases) {
    set("LIBOMPTARGET_LEVEL_ZERO_MEMORY_POOL", Value);
    start();
    allocateBytes(Unpooled);
    EXPECT_EQ(Asked, Block) << Value;
  }
}

TEST_F(SettingTest, CommandMode) {
  bool InOrder = false;
  SPY(zeCommandListCreateImmediate) = [&](auto Context, auto Handle, auto *Desc,
                                          auto Out) {
    InOrder = Desc->flags & ZE_COMMAND_QUEUE_FLAG_IN_ORDER;
    return REAL(zeCommandListCreateImmediate)(Context, Handle, Desc, Out);
  };
  for (std::string Mode : {"inorder", "Async_Ordered", "async", "SYNC"}) {
    set("LIBOMPTARGET_LEVEL_ZERO_COMMAND_MODE", Mode);
    start();
    EXPECT_EQ(InOrder, Mode != "async") << Mode;
    // The strict driver runs nothing before a wait.
    int *Data = upload(Ints{0}, OL_ALLOC_TYPE_HOST);
    ASSERT_OK(olMemFill(Queue, Data, 1, "\1", 1));
    EXPECT_EQ(*Data, Mode == "SYNC") << Mode;
  }
}

TEST_F(SettingTest, StagingBufferSize) {
  Ints Plain(1024, 3);
  int Direct = 0;
  SPY(zeCommandListAppendMemoryCopy) = [&](auto List, void *To,
                                           const void *From, auto... Rest) {
    Direct += To == Plain.data() || From == Plain.data();
    return REAL(zeCommandListAppendMemoryCopy)(List, To, From, Rest...);
  };
  const std::tuple<const char *, bool, int> Cases[] = {
      {"", false, 0},     {"4", false, 0}, {"3", false, 2},
      {"1MiB", false, 0}, {"0", false, 2}, {"", true, 0}};
  for (auto [Value, Integrated, Wanted] : Cases) {
    set("LIBOMPTARGET_LEVEL_ZERO_STAGING_BUFFER_SIZE", Value);
    imitateGPU(0x56A0, 0, Integrated);
    start();
    Direct = 0;
    int *Data = upload(Plain);
    Plain.back() = 0;
    ASSERT_OK(olMemcpy(nullptr, Plain.data(), Host, Data, Device, 4096));
    EXPECT_EQ(Plain.back(), 3);
    EXPECT_EQ(Direct, Wanted) << Value;
  }
}

TEST_F(SettingTest, CopyOffloadHint) {
  bool Hint = false;
  SPY(zeCommandListCreateImmediate) = [&](auto Context, auto Handle, auto *Desc,
                                          auto Out) {
    Hint = Desc->flags & ZE_COMMAND_QUEUE_FLAG_COPY_OFFLOAD_HINT;
    return REAL(zeCommandListCreateImmediate)(Context, Handle, Desc, Out);
  };
  start();
  EXPECT_TRUE(Hint);
  set("LIBOFFLOAD_LEVEL_ZERO_USE_COPY_OFFLOAD_HINT", "Off");
  start();
  EXPECT_FALSE(Hint);
}

TEST_F(SettingTest, ShowBuildLog) {
  set("LIBOMPTARGET_LEVEL_ZERO_COMPILATION_OPTIONS", "-no-such-option");
  for (bool Show : {false, true}) {
    set("LIBOFFLOAD_LEVEL_ZERO_SHOW_BUILD_LOG", Show ? "TRUE" : "0");
    start();
    testing::internal::CaptureStderr();
    load("StoreIds.spv");
    EXPECT_EQ(testing::internal::GetCapturedStderr().find("-no-such-option") !=
                  std::string::npos,
              Show);
  }
}

TEST_F(SettingTest, OffloadAnnotations) {
  for (int On : {0, 1}) {
    if (On)
      set("INTEL_ENABLE_OFFLOAD_ANNOTATIONS", "");
    start();
    int *Out = upload(Ints{-1});
    ASSERT_OK(launch(getKernel("annotated"), Out));
    EXPECT_EQ(read(Out), On);
    load("StoreIds.spv");
  }
}

TEST_F(SettingTest, ProgramDebuggingHalvesTheThreadsOfXeHPG) {
  set("ZET_ENABLE_PROGRAM_DEBUGGING", "1");
  for (uint32_t Id : {0x56A0, 0x0BD5}) {
    imitateGPU(Id);
    start();
    size_t Size = 0;
    olx_kernel_info_t Info{sizeof(Info)};
    ASSERT_OK(olxGetKernelInfo(getKernel("add"), &Info));
    ASSERT_OK(olCalculateOptimalOccupancy(Device, getKernel("add"), 0, &Size));
    // The imitation has four threads in a subslice.
    EXPECT_EQ(Size == 2 * Info.SubGroupSize, Id == 0x56A0) << Size;
  }
}

TEST_F(SettingTest, DisableValidationTakesNoCheckAway) {
  set("OFFLOAD_DISABLE_VALIDATION", "1");
  start();
  EXPECT_FAILS(olSyncQueue(nullptr), INVALID_NULL_HANDLE);
}

} // namespace
} // namespace offload::test
