//===- MemoryPoolTest.cpp - A pool on a fake source -----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "MemoryPool.h"

#include <gtest/gtest.h>

namespace offload {
namespace {

constexpr size_t KiB = 1 << 10, MiB = 1 << 20;

/// The source hands out addresses without memory, and tick() is the clock.
class MemoryPoolTest : public testing::Test {
protected:
  void SetUp() override { makePool({.LargeCapacity = 4096 * MiB}); }
  void makePool(PoolOptions Options) {
    Pool.emplace(Map, nullptr, OL_ALLOC_TYPE_DEVICE, Options,
                 [this](size_t Size) -> Expected<MemoryLease> {
                   if (Size > Room - Held)
                     return makeError(OL_ERRC_OUT_OF_RESOURCES, "no room");
                   ++Calls;
                   Held += Size;
                   Next += uintptr_t(1) << 33;
                   return MemoryLease(reinterpret_cast<void *>(Next),
                                      [=, this](void *) { Held -= Size; });
                 });
  }

  MemoryChunk take(size_t Size) { return llvm::cantFail(Pool->take(Size, 0)); }
  void collect() {
    MemoryPool::Surplus Blocks;
    Pool->takeSurplus(Blocks);
    EXPECT_EQ(Pool->getSurplusBytes(), 0U);
  }
  /// Holds \p Count allocations at once, and frees them. Returns how many calls
  /// of the source that took.
  int cycle(size_t Size, int Count = 1) {
    int Before = Calls;
    std::vector<MemoryChunk> Chunks(Count);
    for (MemoryChunk &Chunk : Chunks)
      Chunk = take(Size);
    for (MemoryChunk Chunk : Chunks)
      Pool->giveBack(Chunk);
    collect();
    return Calls - Before;
  }
  void wait(unsigned Ticks) {
    for (; Ticks > 0; --Ticks) {
      Pool->tick();
      collect();
    }
  }

  size_t Held = 0, Room = SIZE_MAX;
  int Calls = 0;
  uintptr_t Next = 0;
  AllocationMap Map;
  std::optional<MemoryPool> Pool;
};

TEST_F(MemoryPoolTest, SmallRequestsShareABlock) {
  EXPECT_EQ(cycle(1000, 64), 1);
  EXPECT_EQ(Held, 64 * KiB);
  EXPECT_EQ(cycle(513, 64), 0);
}

TEST_F(MemoryPoolTest, ARequestFitsWhereAWholeBlockDoesNot) {
  Room = MiB;
  MemoryChunk Chunk = take(MiB);
  EXPECT_EQ(Held, MiB);
  EXPECT_TRUE(llvm::errorToBool(Pool->take(1, 0).takeError()));
  Pool->giveBack(Chunk);
  collect();
  EXPECT_EQ(Held, 0U);
}

TEST_F(MemoryPoolTest, ALargeBlockServesRequestsThatAreSlightlySmaller) {
  cycle(10 * MiB);
  EXPECT_EQ(cycle(8 * MiB), 0);
  EXPECT_EQ(cycle(8 * MiB - 1), 1);
}

TEST_F(MemoryPoolTest, OnlyItsOwnerMakesAPoolFreeABlock) {
  Pool->giveBack(take(5000 * MiB));
  EXPECT_EQ(Held, 5000 * MiB);
  EXPECT_EQ(Pool->getSurplusBytes(), 5000 * MiB);
  collect();
  EXPECT_EQ(Held, 0U);
}

TEST_F(MemoryPoolTest, AGrowingArrayLeavesAFewBlocksBehind) {
  for (size_t Multiple : {3, 4, 4}) {
    for (size_t Size = 10 * MiB; Size <= 60 * MiB; Size += 2 * MiB)
      cycle(Size);
    EXPECT_LE(Held, Multiple * 60 * MiB);
  }
}

TEST_F(MemoryPoolTest, BlocksThatWereNeededOnceGoBackAtOnce) {
  cycle(20 * MiB, 50);
  EXPECT_EQ(Held, 3 * 20 * MiB);
  cycle(50 * MiB, 20);
  EXPECT_EQ(Held, 3 * 50 * MiB);
}

TEST_F(MemoryPoolTest, OfManyIdleBlocksTheNewestStay) {
  std::vector<MemoryChunk> Chunks(5000);
  for (MemoryChunk &Chunk : Chunks)
    Chunk = take(8 * MiB);
  char *Newest = Chunks.back().getAddress();
  for (MemoryChunk Chunk : Chunks)
    Pool->giveBack(Chunk);
  collect();
  EXPECT_EQ(Held, 3 * 8 * MiB);
  take(8 * MiB);
  take(8 * MiB);
  EXPECT_EQ(take(8 * MiB).getAddress(), Newest);
}

TEST_F(MemoryPoolTest, ALoopKeepsAllItsBlocksFromItsSecondRoundOn) {
  auto Round = [&] { return cycle(20 * MiB, 50) + cycle(7 * MiB, 30); };
  Round();
  Round();
  for (unsigned I = 0; I < 4 * MemoryPool::RecentTicks; ++I) {
    EXPECT_EQ(Round(), 0);
    wait(1);
  }
}

TEST_F(MemoryPoolTest, LargeBlocksDecayWhenTheLoopIsOver) {
  cycle(20 * MiB, 50);
  cycle(20 * MiB, 50);
  EXPECT_EQ(Held, 50 * 20 * MiB);
  wait(2);
  EXPECT_EQ(Held, 3 * 20 * MiB);
  wait(2 * MemoryPool::RecentTicks);
  EXPECT_EQ(Held, 0U);
}

TEST_F(MemoryPoolTest, TheCapacityLimitsALoopToo) {
  makePool({.LargeCapacity = 100 * MiB});
  for (int I = 0; I < 3; ++I)
    cycle(20 * MiB, 50);
  EXPECT_EQ(Held, 100 * MiB);
}

TEST_F(MemoryPoolTest, AFullPoolEvictsEmptyBlocksForAnotherSize) {
  cycle(MiB, 256);
  EXPECT_EQ(Held, 256 * MiB);
  EXPECT_EQ(cycle(64, 10 * 1024), 10);
  EXPECT_LE(Held, 256 * MiB);
}

TEST_F(MemoryPoolTest, ABlockWithAChunkInUseStays) {
  makePool({.Capacity = 128 * KiB});
  MemoryChunk Kept[] = {take(64), take(128)};
  EXPECT_EQ(cycle(256, 3), 3);
  wait(3);
  MemoryPool::Surplus Blocks;
  Pool->takeIdle(Blocks);
  EXPECT_TRUE(Blocks.empty());
  Pool->giveBack(Kept[0]);
  // The pool looks for empty blocks again after a few requests.
  cycle(256, 10);
  EXPECT_EQ(cycle(256, 100), 0);
  EXPECT_TRUE(Map.find(Kept[1].getAddress()));
}

TEST_F(MemoryPoolTest, SmallBlocksDecayButForThoseOfARunningLoop) {
  cycle(MiB, 128);
  cycle(64 * KiB, 1024);
  for (int I = 0; I < 4; ++I) {
    wait(1);
    EXPECT_EQ(cycle(64 * KiB, 1024), 0);
  }
  EXPECT_EQ(Held, 64 * MiB);
  wait(2);
  EXPECT_EQ(Held, MemoryPool::MinKeptBytes);
}

TEST_F(MemoryPoolTest, TrimmingFreesAllThatIsIdle) {
  cycle(100);
  cycle(2 * MiB);
  take(3 * MiB);
  MemoryPool::Surplus Blocks;
  Pool->takeIdle(Blocks);
  Blocks.clear();
  EXPECT_EQ(Held, 3 * MiB);
  EXPECT_EQ(Pool->getTotalBytes(), Held);
  Pool.reset();
  EXPECT_EQ(Held, 0U);
}

} // namespace
} // namespace offload
