//===- AllocationMapTest.cpp - Finding allocations ------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "MemoryPool.h"

#include <gmock/gmock.h>

namespace offload {
namespace {

using testing::HasSubstr;

class AllocationMapTest : public testing::Test {
protected:
  AllocationMapTest() {
    Map.add(Block);
    Block.Sizes[1] = 40;
  }
  MemoryBlock makeBlock(char *Base, size_t ChunkSize, size_t Chunks) {
    return {nullptr,   OL_ALLOC_TYPE_DEVICE,
            &Pool,     Base,
            ChunkSize, std::vector<std::atomic<size_t>>(Chunks)};
  }
  template <typename T> static std::string explain(Expected<T> Result) {
    return llvm::toString(Result.takeError());
  }

  char Bytes[512] = {};
  AllocationMap Map;
  MemoryPool Pool{Map, nullptr, OL_ALLOC_TYPE_DEVICE, {}, nullptr};
  /// Of its four chunks, the second is in use.
  MemoryBlock Block = makeBlock(Bytes + 64, 64, 4);
  char *const Used = Bytes + 128;
};

TEST_F(AllocationMapTest, AnAddressLeadsToItsChunk) {
  EXPECT_FALSE(Map.find(Bytes + 63));
  EXPECT_FALSE(Map.find(Bytes + 320));
  EXPECT_EQ(Map.find(Used + 63).value_or(Allocation()).Base, Used);
  EXPECT_EQ(Map.find(Used).value_or(Allocation()).Size, 40U);
  Map.remove(Block);
  EXPECT_FALSE(Map.find(Used));
}

TEST_F(AllocationMapTest, ARangeMustLieInALiveAllocation) {
  EXPECT_EQ(explain(Map.findRange(Used + 8, 32)), "");
  EXPECT_THAT(explain(Map.findRange(Used + 8, 33)), HasSubstr("past the end"));
  EXPECT_THAT(explain(Map.findRange(Used + 64, 1)), HasSubstr("freed"));
  EXPECT_THAT(explain(Map.findRange(Used, SIZE_MAX)), HasSubstr("do not fit"));
}

TEST_F(AllocationMapTest, AnAllocationIsClaimedOnceAndByItsStart) {
  auto Serial = [&] { return Map.find(Used).value_or(Allocation()).Serial; };
  auto Before = Serial();
  EXPECT_THAT(explain(Map.claim(Used + 1)), HasSubstr("is not the start"));
  EXPECT_EQ(explain(Map.claim(Used)), "");
  EXPECT_THAT(explain(Map.claim(Used)), HasSubstr("already freed"));
  EXPECT_NE(Serial(), Before);
}

TEST_F(AllocationMapTest, ForeignMemoryMayTouchABlockButNotOverlapIt) {
  MemoryBlock Overlapping = makeBlock(Bytes, 65, 1);
  MemoryBlock Touching = makeBlock(Bytes, 64, 1);
  EXPECT_THAT(llvm::toString(Map.addForeign(Overlapping)),
              HasSubstr("already"));
  EXPECT_EQ(llvm::toString(Map.addForeign(Touching)), "");
}

} // namespace
} // namespace offload
