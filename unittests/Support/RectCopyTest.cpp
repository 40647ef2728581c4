//===- RectCopyTest.cpp - Boxes of bytes ----------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "support/RectCopy.h"

#include <gtest/gtest.h>

#include <random>
#include <set>
#include <vector>

using offload::RectCopy;

namespace {

TEST(RectCopyTest, OverlapsExactlyWhenAByteIsOnBothSides) {
  static char Memory[256];
  // NOLINTNEXTLINE(bugprone-random-generator-seed): a failure must repeat.
  std::mt19937 Random(1);
  auto Below = [&](size_t Bound) { return Random() % Bound; };
  unsigned Overlapping = 0, Interleaved = 0;
  for (int Round = 0; Round < 2000; ++Round) {
    RectCopy Rect{{}, {}, 1 + Below(3), 1 + Below(3), 1 + Below(3)};
    for (RectCopy::End *Side : {&Rect.To, &Rect.From}) {
      size_t RowPitch = Rect.RowBytes + Below(6);
      *Side = {Memory + Below(20), RowPitch, RowPitch * Rect.Rows + Below(6)};
    }
    std::set<char *> Touched;
    cantFail(Rect.forEachRow([&](char *To, char *From) {
      for (size_t I = 0; I < Rect.RowBytes; ++I)
        Touched.insert({To + I, From + I});
      return llvm::Error::success();
    }));
    bool Overlaps = Touched.size() < 2 * Rect.getBytes();
    ASSERT_EQ(Rect.overlaps(), Overlaps) << "round " << Round;
    Overlapping += Overlaps;
    Interleaved += !Overlaps && Rect.To.Ptr < Rect.From.Ptr &&
                   Rect.From.Ptr < Rect.To.Ptr + Rect.getExtent(Rect.To);
  }
  EXPECT_GT(Overlapping, 0U);
  EXPECT_GT(Interleaved, 0U);
}

TEST(RectCopyTest, HalvesHaveTheRowsOfTheWhole) {
  char Memory[400];
  auto ListRows = [](std::initializer_list<RectCopy> Boxes) {
    std::vector<std::pair<char *, char *>> Rows;
    for (const RectCopy &Box : Boxes)
      cantFail(Box.forEachRow([&](char *To, char *From) {
        Rows.emplace_back(To, From);
        return llvm::Error::success();
      }));
    return Rows;
  };
  for (size_t Slices : {1, 2, 3}) {
    RectCopy Whole{{Memory, 10, 53}, {Memory + 200, 7, 40}, 4, 5, Slices};
    auto [First, Second] = Whole.split();
    EXPECT_FALSE(First.isEmpty() || Second.isEmpty());
    EXPECT_EQ(ListRows({First, Second}), ListRows({Whole}));
  }
}

TEST(RectCopyTest, ExtentEndsWithTheLastRow) {
  RectCopy Rect{{nullptr, 10, 100}, {}, 4, 3, 2};
  EXPECT_EQ(Rect.getExtent(Rect.To), 124U);
}

TEST(RectCopyTest, ExtentSaturates) {
  RectCopy Rect{{nullptr, 10, SIZE_MAX / 2}, {}, 4, 3, 4};
  EXPECT_EQ(Rect.getExtent(Rect.To), SIZE_MAX);
}

} // namespace
