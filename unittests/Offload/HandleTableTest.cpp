//===- HandleTableTest.cpp - liboffload's handle table, alone -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "HandleTable.h"

#include <gmock/gmock.h>

#include <memory>
#include <set>
#include <thread>
#include <vector>

namespace {

/// The use count of its token shows whether an object has been destroyed.
template <uint8_t Tag, bool IsPermanent> struct Object {
  using Handle = void *;
  static constexpr uint8_t Kind = Tag;
  static constexpr bool Permanent = IsPermanent;

  int Value = 0;
  std::shared_ptr<int> Token;
};

using Counted = Object<0xB1, false>;
template <typename T> using SmallTable = offload::HandleTable<T, 11>;

class HandleTableTest : public testing::Test {
protected:
  // A table never frees its slots, so like liboffload's these are never
  // destroyed.
  [[clang::no_destroy]] static inline SmallTable<Counted> Table;
  [[clang::no_destroy]] static inline SmallTable<Object<0xB2, true>> Permanent;

  void TearDown() override {
    Table.clear();
    Permanent.clear();
  }
  bool isDestroyed() const { return Token.use_count() == 1; }

  std::shared_ptr<int> Token = std::make_shared<int>();
};

TEST_F(HandleTableTest, FindsEachObjectByItsHandle) {
  void *First = Table.emplace(1), *Second = Table.emplace(2);
  EXPECT_EQ(Table.find(First)->Value, 1);
  EXPECT_EQ(Table.find(Second)->Value, 2);
  EXPECT_EQ(Table.find(Second).getHandle(), Second);
}

TEST_F(HandleTableTest, FindsNothingForAnyOtherValue) {
  void *Handle = Table.emplace(1);
  for (unsigned Bit = 0; Bit < 64; ++Bit)
    EXPECT_FALSE(Table.find(
        reinterpret_cast<void *>(uintptr_t(Handle) ^ uintptr_t(1) << Bit)))
        << "with bit " << Bit << " flipped";
  EXPECT_FALSE(Table.find(nullptr));
  EXPECT_FALSE(Table.find(&Handle));
  EXPECT_FALSE(Table.find(Permanent.emplace(1)));
}

TEST_F(HandleTableTest, ObjectOutlivesItsHandleWhileItIsInUse) {
  void *Handle = Table.emplace(7, Token);
  {
    auto InUse = Table.find(Handle);
    EXPECT_TRUE(Table.find(Handle).retire());
    EXPECT_FALSE(Table.find(Handle));
    EXPECT_FALSE(InUse.retire());
    ASSERT_FALSE(isDestroyed());
    EXPECT_EQ(InUse->Value, 7);
  }
  EXPECT_TRUE(isDestroyed());
}

TEST_F(HandleTableTest, PermanentObjectEndsWhenItIsErased) {
  void *Handle = Permanent.emplace(7, Token);
  auto Found = Permanent.find(Handle);
  Permanent.erase(Found);
  EXPECT_TRUE(isDestroyed());
  EXPECT_FALSE(Permanent.find(Handle));
}

TEST_F(HandleTableTest, StaleHandleNeverFindsALaterObject) {
  std::set<void *> Seen;
  // More rounds than there are slots, so slots must be reused.
  for (uint64_t Round = 0; Round < 2 * Table.Capacity; ++Round) {
    void *Handle = Table.emplace(1);
    ASSERT_TRUE(Handle && Seen.insert(Handle).second);
    Table.erase(Table.find(Handle));
  }
  ASSERT_TRUE(Table.emplace(2));
  for (void *Stale : Seen)
    ASSERT_FALSE(Table.find(Stale));
}

TEST_F(HandleTableTest, FullTableRefusesUntilAnObjectIsDestroyed) {
  void *Last = nullptr;
  for (uint64_t Count = 0; Count < Table.Capacity; ++Count) {
    Last = Table.emplace(1);
    ASSERT_TRUE(Last);
  }
  EXPECT_FALSE(Table.emplace(2));
  Table.erase(Table.find(Last));
  EXPECT_TRUE(Table.emplace(2));
}

TEST_F(HandleTableTest, ReusesSlotsThatAnotherThreadHasFreed) {
  for (int Round = 0; Round < 3; ++Round) {
    for (uint64_t Count = 0; Count < Table.Capacity; ++Count)
      ASSERT_TRUE(Table.emplace(1));
    std::jthread([] { Table.clear(); }).join();
  }
}

TEST_F(HandleTableTest, VisitsOnlyLiveObjects) {
  void *Handles[] = {Table.emplace(1), Table.emplace(2), Table.emplace(3)};
  Table.erase(Table.find(Handles[1]));
  std::vector<void *> Visited;
  Table.forEach([&](auto &Found) { Visited.push_back(Found.getHandle()); });
  EXPECT_THAT(Visited, testing::UnorderedElementsAre(Handles[0], Handles[2]));
}

TEST_F(HandleTableTest, EachObjectIsRetiredOnceWhenThreadsRace) {
  constexpr int NumThreads = 4, Rounds = 5000;
  std::atomic<void *> Latest = nullptr;
  std::atomic<int> Retired = 0;
  auto Retire = [&](void *Handle) {
    if (auto Found = Table.find(Handle))
      Retired += Found.retire();
  };
  {
    std::vector<std::jthread> Threads(NumThreads);
    for (std::jthread &Thread : Threads)
      Thread = std::jthread([&] {
        for (int Round = 0; Round < Rounds; ++Round) {
          void *Own = Table.emplace(Round, Token);
          Retire(Latest.exchange(Own));
          Retire(Own);
        }
      });
  }
  EXPECT_EQ(Retired, NumThreads * Rounds);
  EXPECT_TRUE(isDestroyed());
}

} // namespace
