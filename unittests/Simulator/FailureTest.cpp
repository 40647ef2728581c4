//===- FailureTest.cpp - Faults, and what the simulator does not know -----===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Client.h"
#include "kernel-driver/Xe.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

using namespace offload::test;
using namespace offload::simulator;

namespace {

class FailureTest : public Client {
protected:
  /// Runs 64 items, and ends the process with status 1 if the device is lost.
  void runAndExit(const std::string &Body) {
    std::span Memory = allocate<int>(4096);
    ze_kernel_handle_t Kernel =
        build("KERNEL(global int *Memory) {" + Body + "}").front();
    std::_Exit(launch(Kernel, {1, 1, 1}, {64, 1, 1}, Memory) ==
               ZE_RESULT_ERROR_DEVICE_LOST);
  }
};

TEST_F(FailureTest, MemoryThatIsNotResidentLosesTheDevice) {
  EXPECT_EXIT(runAndExit("*Memory = *(global int *)(0x123450000 + *Memory);"),
              testing::ExitedWithCode(1),
              "GPU fault: kernel run, at .*send.* reads 0x123450000, which is "
              "not resident "
              "\\(simulated .*, Intel's driver [0-9.]+, compiler [0-9.]+\\)");
}

TEST_F(FailureTest, ABarrierThatNotAllReachLosesTheDevice) {
  EXPECT_EXIT(
      runAndExit("if (get_local_id(0) < 32) { Memory[get_local_id(0)] = 1; "
                 "barrier(CLK_GLOBAL_MEM_FENCE); Memory[40] = Memory[31]; }"),
      testing::ExitedWithCode(1), "kernel run, .* waits at a barrier for ever");
}

TEST_F(FailureTest, AnUnknownInstructionIsNamed) {
  EXPECT_EXIT(runAndExit(R"(
#ifdef cl_intel_subgroup_split_matrix_multiply_accumulate
#define ROW int
#else
#define ROW short
#endif
#if WIDTH == 8 || (WIDTH == 16 && !defined(cl_intel_subgroup_split_matrix_multiply_accumulate))
      int I = get_local_id(0);
      Memory[I] = intel_sub_group_i8_i8_matrix_mad_k32((ROW)Memory[I], vload8(I, Memory), I);
#endif
      )"),
              testing::ExitedWithCode(125),
              "cannot simulate an instruction in kernel run: .*dpas");
}

/// Talks to the simulated device file as a driver would.
class DeviceFileTest : public testing::Test {
protected:
  DeviceFileTest() { GTEST_FLAG_SET(death_test_style, "threadsafe"); }
  void SetUp() override {
    ASSERT_NE(getenv("OFFLOAD_SIMULATOR"), nullptr)
        << "this must not reach a real GPU";
    File = open("/dev/dri/renderD128", O_RDWR);
  }
  void TearDown() override { close(File); }

  template <typename T> T call(unsigned Request, T Argument) {
    EXPECT_EQ(ioctl(File, _IOWR('d', Request, T), &Argument), 0)
        << "request " << Request;
    return Argument;
  }

  /// Runs commands at the GPU address Page, and waits for their end or a ban.
  bool execute(std::initializer_list<uint32_t> Commands,
               int Protection = PROT_READ | PROT_WRITE) {
    alignas(4096) static uint32_t Words[1024];
    constexpr uint32_t EndBatch = 0x05000000, FenceOffset = 2048;
    std::ranges::fill(Words, 0);
    *std::ranges::copy(Commands, Words).out = EndBatch;
    uint32_t Space = call(xe::CreateSpace, xe::NewSpace{}).Id;
    call(xe::Bind, xe::Binding{.Space = Space,
                               .Count = 1,
                               .One = {.Offset = uintptr_t(Words),
                                       .Size = 4096,
                                       .Address = Page,
                                       .What = xe::BindOperation::MapHost}});
    mprotect(Words, sizeof(Words), Protection);
    xe::Engine Engine = {xe::Engine::Compute};
    uint32_t Queue = call(xe::CreateQueue, xe::NewQueue{.Width = 1,
                                                        .NumPlacements = 1,
                                                        .Space = Space,
                                                        .Engines = &Engine})
                         .Id;
    xe::Sync Fence = {
        .Type = xe::Sync::UserFence, .Address = Page + FenceOffset, .Value = 1};
    call(xe::Execute,
         xe::Execution{
             .Queue = Queue, .NumSyncs = 1, .Syncs = &Fence, .Address = Page});
    xe::FenceWait Wait = {.Address = reinterpret_cast<uint64_t *>(Words) +
                                     FenceOffset / 8,
                          .Value = 1,
                          .Mask = 1,
                          .Timeout = -1,
                          .Queue = Queue};
    return !ioctl(File, _IOWR('d', xe::AwaitFence, xe::FenceWait), &Wait);
  }

  static constexpr uint32_t Page = 0x10000;
  int File = -1;
};

TEST_F(DeviceFileTest, ACommandFaultsJustBeyondWhatIsBound) {
  constexpr uint32_t StoreWord = 0x10000002;
  EXPECT_TRUE(execute({StoreWord, Page + 4092, 0, 7}));
  EXPECT_FALSE(execute({StoreWord, Page + 4096, 0, 7}));
}

TEST_F(DeviceFileTest, AddressesHaveAsManyBitsAsThePartSays) {
  struct {
    uint64_t Count;
    xe::Config Values;
  } Answer;
  call(xe::QueryDevice, xe::Query{.What = xe::Query::Config,
                                  .Size = sizeof(Answer),
                                  .Data = &Answer});
  constexpr uint32_t StoreWord = 0x10000002;
  uint32_t TopBit = 1u << (Answer.Values.AddressBits - 33);
  EXPECT_EQ(Answer.Values.AddressBits,
            getenv("OFFLOAD_SIMULATOR") == std::string("max1550") ? 57u : 48u);
  EXPECT_FALSE(execute({StoreWord, Page + 4092, TopBit, 7}));
}

TEST_F(DeviceFileTest, HostMemoryThatIsTakenAwayIsNamed) {
  EXPECT_EXIT(execute({}, PROT_READ), testing::ExitedWithCode(125),
              "GPU fault: host memory at 0x.* was freed or protected");
}

TEST_F(DeviceFileTest, AnUnknownCommandIsNamed) {
  EXPECT_EXIT(execute({0x00800005}), testing::ExitedWithCode(125),
              "cannot simulate this form of MI_SET_PREDICATE 0x800005");
  EXPECT_EXIT(execute({0x7B000005}), testing::ExitedWithCode(125),
              "cannot simulate the command 0x7b000005");
}

TEST_F(DeviceFileTest, AnUnknownIoctlIsNamed) {
  EXPECT_EXIT(call(0x4B, uint64_t()), testing::ExitedWithCode(125),
              "cannot simulate the ioctl 0x4b");
}

} // namespace
