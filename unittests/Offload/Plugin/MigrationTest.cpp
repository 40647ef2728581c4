//===- MigrationTest.cpp - Which launches move all managed memory ---------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Spy.h"

namespace offload::test {
namespace {

class MigrationTest : public SpyTest {
protected:
  using Words = std::vector<uint64_t>;

  void SetUp() override {
    SpyTest::SetUp();
    imitateGPU(0xE20B);
    SPY(zeKernelSetIndirectAccess) = [this](auto Kernel, auto Given) {
      MovesAll |= bool(Given & ZE_KERNEL_INDIRECT_ACCESS_FLAG_SHARED);
      return REAL(zeKernelSetIndirectAccess)(Kernel, Given);
    };
  }

  /// Starts anew, so that no kernel has a flag from an earlier launch.
  void restart() {
    start();
    Program = load("Confinement.spv");
    Managed = upload(Ints{0, 0}, OL_ALLOC_TYPE_MANAGED);
    Address = uint64_t(Managed);
  }
  /// Returns whether the launch gave the kernel the flag for managed memory.
  /// The kernel must add 1 to \p Target, which is by default the first int.
  bool movesAll(const char *Name, const Words &Arguments,
                const int *Target = nullptr) {
    Target = Target ? Target : Managed;
    int Before = read(Target);
    MovesAll = false;
    ol_kernel_launch_size_args_t One = items();
    EXPECT_OK(olLaunchKernel(Queue, Device, getKernel(Name, Program),
                             Arguments.data(),
                             Arguments.size() * sizeof(uint64_t), &One));
    EXPECT_EQ(read(Target), Before + 1) << Name;
    return MovesAll;
  }

  ol_program_handle_t Program = nullptr;
  int *Managed = nullptr;
  uint64_t Address = 0;
  bool MovesAll = false;
};

TEST_F(MigrationTest, OnlyWhatAPointerArgumentNamesIsMoved) {
  restart();
  EXPECT_FALSE(movesAll("byPointer", {Address, 0}));
  EXPECT_FALSE(movesAll("byCallee", {Address + 4, uint64_t(-1)}));
  EXPECT_FALSE(movesAll("byChoice", {Address, 0}));
  int *Pinned = upload(Ints{0}, OL_ALLOC_TYPE_HOST);
  EXPECT_FALSE(movesAll("byInteger", {uint64_t(Pinned)}, Pinned));
  EXPECT_FALSE(movesAll("byMember", {0, uint64_t(Pinned)}, Pinned));

  // The same kernels get the flag once an argument hides managed memory.
  EXPECT_TRUE(movesAll("byInteger", {Address}));
  EXPECT_TRUE(movesAll("byMember", {0, Address}));
  EXPECT_TRUE(movesAll("byPointer", {Address + 8, uint64_t(-2)}));
  EXPECT_TRUE(movesAll("byCallee", {Address - 4, 1}));
  getNativeDevice(Device);
  EXPECT_TRUE(movesAll("byChoice", {Address, 0}));
}

TEST_F(MigrationTest, AKernelThatFindsAnAddressElsewhereMovesAll) {
  restart();
  auto Table = uint64_t(upload(Words{Address}));
  auto View = uint64_t(upload(Words{0, Address}));
  EXPECT_TRUE(movesAll("byTable", {Table}));
  EXPECT_TRUE(movesAll("byCalleesTable", {Table}));
  EXPECT_TRUE(movesAll("byAtomic", {Table}));
  EXPECT_TRUE(movesAll("byCopiedView", {0, 0, View}));
  EXPECT_TRUE(movesAll("byChangedMember", {0, 0, Table}));
  EXPECT_TRUE(movesAll("byHalves", {Address >> 32, uint32_t(Address)}));
  ASSERT_OK(launch(getKernel("remember", Program), Managed));
  EXPECT_TRUE(movesAll("byVariable", {0}));
}

TEST_F(MigrationTest, TheKernelsOfASplitModuleAreJudgedAlike) {
  set("LIBOFFLOAD_LEVEL_ZERO_SPLIT_SIZE", "1B");
  restart();
  EXPECT_FALSE(movesAll("byPointer", {Address, 0}));
  EXPECT_TRUE(movesAll("byTable", {uint64_t(upload(Words{Address}))}));
}

} // namespace
} // namespace offload::test
