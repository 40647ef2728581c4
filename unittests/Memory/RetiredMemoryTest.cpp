//===- RetiredMemoryTest.cpp - Freed memory on fake devices ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "RetiredMemory.h"

#include <gtest/gtest.h>

namespace offload {
namespace {

/// Two devices that count their commands.
struct FakeTracker {
  struct Fence {
    bool isPast() const {
      return Tracker->Done[0] >= Last[0] && Tracker->Done[1] >= Last[1];
    }
    const FakeTracker *Tracker;
    int Last[2];
  };
  Fence takeFence(DeviceMask Devices) {
    ++NumFences;
    return {this, {Devices & 1 ? Queued[0] : 0, Devices & 2 ? Queued[1] : 0}};
  }

  int Queued[2] = {1, 1}, Done[2] = {};
  int NumFences = 0;
};

class RetiredMemoryTest : public testing::Test {
protected:
  using Indices = std::vector<size_t>;

  void retire(size_t Index, DeviceMask Users) {
    Retired.add({&Block, Index}, Users);
    Retired.fence();
  }
  Indices release() {
    Indices Released;
    Retired.releasePassed(
        [&](MemoryChunk Chunk) { Released.push_back(Chunk.Index); });
    return Released;
  }

  MemoryBlock Block{.ChunkSize = 64};
  FakeTracker Tracker;
  RetiredMemory<FakeTracker> Retired{Tracker};
};

TEST_F(RetiredMemoryTest, AChunkWaitsOnlyForTheDevicesThatCanReachIt) {
  retire(0, 1);
  retire(1, 3);
  retire(2, 2);
  EXPECT_EQ(release(), Indices{});
  Tracker.Done[1] = 1;
  EXPECT_EQ(release(), Indices{2});
  EXPECT_EQ(Retired.getFencedBytes(), 128U);
  Tracker.Done[0] = 1;
  EXPECT_EQ(release(), (Indices{0, 1}));
  EXPECT_EQ(Retired.getFencedBytes(), 0U);
}

TEST_F(RetiredMemoryTest, AChunkDoesNotWaitForLaterCommands) {
  retire(0, 1);
  Tracker.Queued[0] = 2;
  retire(1, 1);
  Tracker.Done[0] = 1;
  EXPECT_EQ(release(), Indices{0});
}

TEST_F(RetiredMemoryTest, ManyChunksShareAFenceAndWaitUntilTheyHaveOne) {
  Tracker.Done[0] = 1;
  for (size_t I = 0; I < 100; ++I)
    Retired.add({&Block, I}, 1);
  EXPECT_EQ(release(), Indices{});
  EXPECT_EQ(Retired.countUnfencedBytes(), 6400U);
  Retired.fence();
  Retired.fence();
  EXPECT_EQ(Tracker.NumFences, 1);
  EXPECT_EQ(release().size(), 100U);
}

TEST_F(RetiredMemoryTest, AWaiterGetsOnlyTheFencesOfTheChunksThatItWants) {
  MemoryBlock Wanted{.ChunkSize = 64};
  Retired.add({&Wanted, 0}, 1);
  retire(0, 2);
  Tracker.Queued[0] = 2;
  retire(1, 1);
  auto Fences = Retired.findFences(
      [&](const MemoryBlock &Each) { return &Each == &Wanted; });
  ASSERT_EQ(Fences.size(), 1U);
  EXPECT_EQ(Fences[0].Last[0], 1);
  EXPECT_EQ(Fences[0].Last[1], 0);
}

} // namespace
} // namespace offload
