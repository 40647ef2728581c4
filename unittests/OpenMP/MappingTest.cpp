//===- MappingTest.cpp - The mapping table and the transfer plan ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// These run libomptarget's mapping layer alone, on the host device.
//
//===----------------------------------------------------------------------===//

#include "MappingAllocator.h"
#include "TransferPlan.h"

#include <gtest/gtest.h>

#include <thread>

using namespace omptarget;

namespace {

class MappingTest : public testing::Test {
protected:
  static OffloadDevice &getHost() {
    static OffloadDevice *Host = require(OffloadDevice::openHost()).release();
    return *Host;
  }

  Range bytes(size_t Begin, size_t End) { return {&Host[Begin], &Host[End]}; }
  MapItem item(size_t Begin, size_t End) {
    return {&Host[Begin], &Host[Begin], End - Begin, OMP_MAP_TO};
  }
  /// Maps the bytes to the same place in `OnDevice`, with one reference.
  Mapping &map(size_t Begin, size_t End) REQUIRES(Table.Mutex) {
    Mapping &New = Table.insert(bytes(Begin, End));
    New.Device = &OnDevice[Begin];
    New.Dynamic.Count = 1;
    return New;
  }

  static constexpr size_t Size = 1 << 20;
  std::string Host = std::string(Size, 'h'), OnDevice = std::string(Size, 'd');
  MappingTable Table;
  Stream Commands{getHost()};
  TransferPlan Plan{Table, Commands, 0};
};

TEST_F(MappingTest, RangeSetJoinsRangesThatTouch) {
  RangeSet Set;
  for (Range Next :
       {bytes(40, 50), bytes(10, 20), bytes(20, 30), bytes(12, 14)})
    Set.add(Next);
  Set.sort();
  EXPECT_TRUE(Set.contains(bytes(10, 30)));
  EXPECT_FALSE(Set.contains(bytes(10, 41)));
  EXPECT_TRUE(Set.overlaps(bytes(35, 41)));
  EXPECT_FALSE(Set.overlaps(bytes(30, 40)));
  EXPECT_FALSE(Set.overlaps(bytes(50, 60)));
}

TEST_F(MappingTest, FindGivesTheFirstOverlap) {
  ScopedLock Lock(Table.Mutex);
  Mapping &High = map(30, 40), &Low = map(10, 20);
  EXPECT_EQ(Table.find(bytes(0, 100)), &Low);
  EXPECT_EQ(Table.find(bytes(20, 31)), &High);
  EXPECT_EQ(Table.find(bytes(20, 30)), nullptr);
  Table.erase(Low);
  EXPECT_EQ(Table.find(bytes(0, 100)), &High);
}

TEST_F(MappingTest, PointerToTheBaseMatchesASection) {
  ScopedLock Lock(Table.Mutex);
  Mapping &Section = map(30, 40);
  EXPECT_EQ(Table.match(&Host[10]), nullptr);
  Section.Base = &Host[10];
  EXPECT_EQ(Table.match(&Host[10]), &Section);
  EXPECT_EQ(Table.match(&Host[9]), nullptr);
}

TEST_F(MappingTest, ErasedMappingLeavesNothingBehind) {
  ScopedLock Lock(Table.Mutex);
  Table.insert(bytes(100, 104), Mapping::Declared);
  Mapping &Old = map(0, 16);
  Old.HasAttachedPointers = true;
  Table.Attached[&Host[8]] = {};
  Table.addWaitingPointer(&Host[64], Old);
  EXPECT_TRUE(Table.hasOwnMappings());
  Table.erase(Old);
  EXPECT_FALSE(Table.hasOwnMappings());
  EXPECT_FALSE(Table.hasWaitingPointers());
  EXPECT_TRUE(Table.Attached.empty());
  EXPECT_FALSE(Table.insert(bytes(32, 48)).isReferenced());
}

TEST_F(MappingTest, CopiesKeepBothValuesOfAnAttachedPointer) {
  ScopedLock Lock(Table.Mutex);
  Mapping &Struct = map(0, 24);
  Struct.HasAttachedPointers = true;
  Table.Attached[&Host[8]] = {&OnDevice[100]};
  writePointer(&Host[8], &Host[100]);
  for (auto Way : {TransferPlan::In, TransferPlan::Out}) {
    Plan.add(Way, Struct, Struct, nullptr);
    Plan.seal(/*Exclusive=*/true);
    Lock.unlock();
    require(Plan.start());
    require(Plan.finish());
    Lock.lock();
    EXPECT_EQ(readPointer(&OnDevice[8]), &OnDevice[100]);
    EXPECT_EQ(readPointer(&Host[8]), &Host[100]);
    EXPECT_EQ(OnDevice[16], 'h');
    OnDevice[0] = 'x';
  }
  EXPECT_EQ(Host[0], 'x');
}

TEST_F(MappingTest, ConstructWaitsOnlyForStorageThatIsBeingCopied) {
  ScopedLock Lock(Table.Mutex);
  Plan.add(TransferPlan::In, map(0, 100), bytes(0, 50), nullptr);
  Plan.seal(/*Exclusive=*/true);
  Stream OtherCommands(getHost());
  TransferPlan Other(Table, OtherCommands, 0);
  Other.awaitOtherPlans({item(50, 100)}, /*WillFree=*/false);
  EXPECT_FALSE(Table.hasHadWaiters());

  // The copier cannot start until the wait below unlocks the table.
  std::thread Copier([&] {
    Table.Mutex.lock();
    Table.Mutex.unlock();
    require(Plan.start());
    require(Plan.finish());
  });
  Other.awaitOtherPlans({item(50, 100)}, /*WillFree=*/true);
  EXPECT_EQ(OnDevice[49], 'h');
  EXPECT_FALSE(Table.hasClaims());
  Lock.unlock();
  Copier.join();
}

TEST_F(MappingTest, OnlyAPackOfLightItemsIsReserved) {
  for (bool IsSecondLight : {true, false}) {
    MapItem Items[] = {item(0, 4), item(8, 12)};
    Items[0].IsLight = true;
    Items[1].IsLight = IsSecondLight;
    ScopedLock Lock(Table.Mutex);
    MappingAllocator Allocator(getHost(), Table, /*ForRegion=*/true);
    std::unique_ptr<Block> Pack(require(Allocator.place(Items)).Storage);
    EXPECT_EQ(Pack->IsOnHost, IsSecondLight);
    EXPECT_EQ(Pack->IsReserved, IsSecondLight);
  }
}

TEST_F(MappingTest, EntryWaitsUntilAReservedMappingHasEnded) {
  ScopedLock Lock(Table.Mutex);
  Block Pack{.IsPack = true, .IsOnHost = true, .IsReserved = true};
  Mapping &Light = map(0, 100);
  Light.Storage = &Pack;
  Table.addReservation();
  Plan.awaitOtherPlans({item(100, 200)}, /*WillFree=*/false);
  Plan.awaitOtherPlans({item(0, 100)}, /*WillFree=*/true);
  EXPECT_FALSE(Table.hasHadWaiters());

  std::thread Region([&] {
    ScopedLock Exit(Table.Mutex);
    Table.erase(Light);
  });
  Plan.awaitOtherPlans({item(50, 60)}, /*WillFree=*/false);
  EXPECT_EQ(Table.find(bytes(0, 100)), nullptr);
  Lock.unlock();
  Region.join();
}

// A linear search for each query would take 10^10 steps.
TEST_F(MappingTest, LongPlanAnswersManyQueries) {
  constexpr size_t Count = 100'000;
  ScopedLock Lock(Table.Mutex);
  Mapping &Array = map(0, 2 * Count);
  for (size_t I = 0; I < Count; ++I)
    Plan.add(TransferPlan::In, Array, bytes(2 * I, 2 * I + 1), nullptr);
  for (size_t I = 0; I < Count; ++I)
    ASSERT_EQ(Plan.willCopyIn(bytes(I, I + 1)), I % 2 == 0);
  Plan.seal(/*Exclusive=*/true);
  for (size_t I = 0; I < Count; ++I)
    ASSERT_EQ(Table.isClaimed(bytes(I, I + 1)), I % 2 == 0);
}

TEST_F(MappingTest, SmallMapOfADataConstructHasFewNeighbours) {
  std::vector<MapItem> Items(1000);
  for (size_t I = 0; I < Items.size(); ++I)
    Items[I] = item(8 * I, 8 * I + 4);
  for (bool ForRegion : {true, false}) {
    ScopedLock Lock(Table.Mutex);
    MappingAllocator Allocator(getHost(), Table, ForRegion);
    std::vector<std::unique_ptr<Block>> Packs;
    for (ArrayRef Rest(Items); !Rest.empty(); Rest = Rest.drop_front())
      if (Block *Pack = require(Allocator.place(Rest)).Storage;
          Pack->Users == 1)
        Packs.emplace_back(Pack);
    EXPECT_EQ(Packs.front()->Users, ForRegion ? 1000u : 64u);
  }
}

} // namespace
