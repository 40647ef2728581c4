//===- MemoryTest.cpp - Grids, address spaces and arguments ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "KernelTest.h"

namespace zep::test {
namespace {

KERNEL_TEST_SUITE(Grids);
KERNEL_TEST_SUITE(Spaces);

uint32_t volume(Dims D) { return D.X * D.Y * D.Z; }
int pack(Dims D) { return D.X | D.Y << 8 | D.Z << 16; }

constexpr Grid Shapes[] = {{{2, 3, 4}, {5, 3, 2}},
                           {{1, 7, 1}, {1, 1, 9}},
                           {{3, 1, 2}, {17, 2, 1}},
                           {{2, 1, 1}, {16, 8, 8}},
                           {{9, 5, 3}, {1, 1, 1}}};

TEST_P(Grids, EachItemKnowsItsPlace) {
  for (auto [Groups, Size] : Shapes) {
    std::vector<int> Expected;
    for (uint32_t Z = 0; Z < Groups.Z * Size.Z; ++Z)
      for (uint32_t Y = 0; Y < Groups.Y * Size.Y; ++Y)
        for (uint32_t X = 0; X < Groups.X * Size.X; ++X)
          Expected.insert(Expected.end(),
                          {pack({X % Size.X, Y % Size.Y, Z % Size.Z}),
                           pack({X / Size.X, Y / Size.Y, Z / Size.Z}),
                           pack(Size), pack(Groups)});
    Buffer<int> Out(Expected.size());
    Kernel(module("memory"), "coordinates").launch({Groups, Size}, Out);
    EXPECT_EQ(Out.read(), Expected);
  }
}

TEST_P(Grids, ABarrierSpansThreeDimensions) {
  for (Grid Shape : Shapes) {
    uint32_t Items = volume(Shape.Size);
    Buffer<int> Out(size_t(volume(Shape.Groups)) * Items);
    Kernel(module("memory"), "mirror")
        .launch(Shape, Out, Local{Items * sizeof(int)});
    EXPECT_EQ(Out.read(), tabulate(Out.Count, [&](int I) {
                return Items - 1 - I % Items;
              }));
  }
}

TEST_P(Grids, AStridedLoopVisitsEachElementOnce) {
  for (int Count : {0, 5, 150, 10007}) {
    Buffer<int> Out(10240);
    Kernel(module("memory"), "grid_stride").launch({{3}, {50}}, Out, Count);
    EXPECT_EQ(Out.read(),
              tabulate(Out.Count, [&](int I) { return I < Count ? I : 0; }));
  }
}

TEST_P(Grids, AnItemKeepsItsResultsWhileOthersGoOnLooping) {
  for (int Count : {0, 5, 150, 1007}) {
    Buffer<int> Out(450);
    Kernel(module("memory"), "strided_results").launch({{3}, {50}}, Out, Count);
    std::vector<int> Expected;
    for (int I = 0; I < 150; ++I) {
      int K = I, Sum = 1, Last = -1;
      for (; K < Count; K += 150) {
        Last = Sum ^ K;
        Sum = Sum * 3 % 1001 + K;
      }
      Expected.insert(Expected.end(), {K, Sum, Last});
    }
    EXPECT_EQ(Out.read(), Expected) << Count;
  }
}

TEST_P(Grids, AStridedLoopMayResetItsIndexAsItEnds) {
  for (int Count : {0, 70, 1007}) {
    Buffer<int> Out(1200), Ends(150);
    Kernel(module("memory"), "strided_reset")
        .launch({{3}, {50}}, Out, Ends, Count);
    EXPECT_EQ(Out.read(),
              tabulate(Out.Count, [&](int I) { return I < Count ? I : 0; }));
    EXPECT_EQ(Ends.read(),
              tabulate(150, [&](int I) { return I < Count ? I % 50 : I; }));
  }
}

TEST_P(Grids, StridedLoopsMayStandBetweenBarriers) {
  for (int Count : {0, 7, 21, 203}) {
    Buffer<int> Out(42);
    Kernel(module("memory"), "strided_rounds")
        .launch({{2}, {21}}, Out, Local{1024}, Count);
    EXPECT_EQ(Out.read(), tabulate(42, [&](int I) {
                int Sum = I % 21 >= Count;
                for (int K = I % 21; K < Count; K += 21)
                  Sum += Count - 1 - K;
                return Sum * (Count % 4);
              }));
  }
}

TEST_P(Grids, AStridedLoopMayBeSkippedOrLeftEarly) {
  Buffer<int> Out(tabulate(200, [](int I) { return -(I == 61); }));
  Kernel(module("memory"), "strided_search").launch({{2}, {15}}, Out, 200);
  EXPECT_EQ(Out.read(), tabulate(200, [](int I) {
              return I == 61 ? -1 : I % 3 && (I < 61 || I % 30 != 1);
            }));
}

TEST_P(Grids, AtomicsHoldAcrossGroups) {
  Buffer<int> Out(3);
  Buffer<float> Real(1);
  Kernel(module("memory"), "contend").launch({{201}, {51}}, Out, Real);
  int Count = 201 * 51, Parity = 0;
  for (int I = 0; I < Count; ++I)
    Parity ^= I;
  EXPECT_THAT(Out.read(), testing::ElementsAre(Count, Count - 1, Parity));
  EXPECT_EQ(Real.read()[0], Count);
}

TEST_P(Spaces, StaticAndDynamicLocalsDoNotOverlap) {
  Buffer<int> Out(66);
  Kernel(module("memory"), "several_locals")
      .launch({{2}, {33}}, Out, Local{33}, Local{33 * sizeof(int64_t)});
  EXPECT_EQ(Out.read(),
            tabulate(66, [](int I) { return 10103 * (32 - I % 33); }));
}

TEST_P(Spaces, AGenericPointerKnowsItsSpace) {
  for (const char *Name : {"spaces", "spaces_after_barrier"}) {
    Buffer<int> Out(40);
    Kernel(module("memory"), Name).launch({{2}, {20}}, Out, Local{4});
    EXPECT_EQ(
        Out.read(),
        tabulate(40, [](int I) { return std::array{1, 1, 2, 2, 4}[I % 5]; }))
        << Name;
  }
}

TEST_P(Spaces, EachItemHasItsOwnCopyOfAStructArgument) {
  Buffer<int> Out(24);
  struct {
    char Tag;
    double Scale;
    int16_t Table[5];
    int *Out;
  } Settings{3, 2, {10, 20, 30, 40, 50}, Out.get()};
  Kernel(module("memory"), "by_value")
      .launch({{2}, {12}}, char(1), Settings, std::array{0, 0, 0, 1000});
  EXPECT_EQ(Out.read(), tabulate(24, [&](int I) {
              return 1004 + 2 * (Settings.Table[I % 12 % 5] + I % 12);
            }));
}

TEST_P(Spaces, APrivateArrayOutlivesABarrier) {
  Buffer<int64_t> Out(140);
  Kernel(module("memory"), "private_array").launch({{2}, {70}}, Out, 5);
  EXPECT_EQ(Out.read(), tabulate<int64_t>(
                            140, [](int I) { return 4096 * I + 4095 * 2048; }));
}

} // namespace
} // namespace zep::test
