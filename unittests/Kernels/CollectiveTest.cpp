//===- CollectiveTest.cpp - Items that work together ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "KernelTest.h"

#include <algorithm>
#include <numeric>

namespace zep::test {
namespace {

KERNEL_TEST_SUITE(Collective);

int widthOf(const Kernel &K) {
  ze_kernel_properties_t Properties{ZE_STRUCTURE_TYPE_KERNEL_PROPERTIES};
  EXPECT_ZE(zeKernelGetProperties(K.get(), &Properties));
  EXPECT_GT(Properties.maxSubgroupSize, 1U);
  return Properties.maxSubgroupSize;
}

TEST_P(Collective, TheLastSubgroupIsPartial) {
  Kernel Shape(module("collectives"), "subgroup_shape");
  int Width = widthOf(Shape), Size = 2 * Width + 3;
  Buffer<int> Out(5 * size_t(Size));
  Shape.launch({{1}, {uint32_t(Size)}}, Out);
  std::vector<int> Expected;
  for (int I = 0; I < Size; ++I)
    Expected.insert(Expected.end(), {Width, I < 2 * Width ? Width : 3, 3,
                                     I / Width, I % Width});
  EXPECT_EQ(Out.read(), Expected);
}

/// Checks a kernel whose items work together in teams of up to \p Width.
void expectCollectives(Kernel &K, int Width) {
  for (int Size : {1, 5, 64, 77, 256}) {
    std::vector<int> In =
        tabulate(3 * Size, [](int I) { return I * 37 % 101 - 55; });
    std::vector<int> Expected;
    for (int I = 0; I < 3 * Size; ++I) {
      int Group = I - I % Size, First = I - I % Size % Width;
      std::span Team(&In[First], std::min(Width, Group + Size - First));
      int Before = std::reduce(&In[First], &In[I]);
      auto [Min, Max] = std::ranges::minmax(Team);
      Expected.insert(Expected.end(),
                      {std::reduce(Team.begin(), Team.end()), Max,
                       Before + In[I], Before, Team[0], Max > 40, Min});
    }
    Buffer<int> Out(Expected.size());
    K.launch({{3}, {uint32_t(Size)}}, Out, Buffer(In));
    EXPECT_EQ(Out.read(), Expected) << Size << " items";
  }
}

TEST_P(Collective, OverSubgroups) {
  Kernel K(module("collectives"), "subgroup_collectives");
  expectCollectives(K, widthOf(K));
}

TEST_P(Collective, OverWorkGroups) {
  Kernel K(module("collectives"), "group_collectives");
  expectCollectives(K, 1024);
}

TEST_P(Collective, ShufflesInALoop) {
  Kernel K(module("collectives"), "shuffle_in_loop");
  Buffer<int> Out(128);
  K.launch({{2}, {64}}, Out, 5);
  EXPECT_EQ(Out.read(), rotated(128 / widthOf(K), widthOf(K), 5));
}

TEST_P(Collective, ManyValuesAreLiveAcrossShuffles) {
  constexpr int Row = 36, Size = 64 * Row;
  const std::vector<int> In = tabulate(Size, [](int I) { return I * 7 % 53; });
  // The index of value K of the item whose lane differs from I's by a bit.
  auto At = [&](int I, int Bit, int K) { return (I / Row ^ Bit) * Row + K; };
  auto Mirror = [&](int I) { return Row - 1 - I % Row; };
  std::vector<int> V =
      tabulate(Size, [&](int I) { return In[I] + 2 * In[At(I, 1, I % Row)]; });
  for (int Time = 0; Time < 2; ++Time) {
    V = tabulate(Size, [&](int I) {
      int Other = In[At(I, 2, Mirror(I))];
      return V[I] + (V[At(I, 2, I % Row)] ^ Other * Other);
    });
    V = tabulate(Size, [&](int I) {
      return V[I] - (I % Row < Row / 2 ? V[At(I, 1, Mirror(I))] & 7 : 0);
    });
  }
  Buffer<int> Data(In);
  Kernel(module("collectives"), "many_shuffles").launch({{1}, {64}}, Data, 2);
  EXPECT_EQ(Data.read(), tabulate(Size, [&](int I) {
              return V[I] + I / Row % 2 * In[I] * In[I];
            }));
}

TEST_P(Collective, AKernelGetsTheWidthThatItRequires) {
  Kernel K(module("collectives"), "wide_subgroups");
  EXPECT_EQ(widthOf(K), 32);
  Buffer<int> Out(128);
  K.launch({{2}, {64}}, Out);
  EXPECT_EQ(Out.read(), tabulate(128, [](int I) { return (I ^ 31) + 16000; }));
}

TEST_P(Collective, SubgroupsGoSeparateWays) {
  Kernel K(module("collectives"), "odd_subgroups");
  int Width = widthOf(K);
  Buffer<int> Out(256);
  K.launch({{2}, {128}}, Out);
  EXPECT_EQ(Out.read(), tabulate(256, [&](int I) {
              return I / Width % 2 ? Width * (Width - 1) / 2 : -1;
            }));
}

TEST_P(Collective, ABallotCountsTheLanesThatArePresent) {
  Kernel K(module("collectives"), "divergent_ballot");
  int Width = widthOf(K);
  uint32_t All = ~0U >> (32 - Width);
  Buffer<uint32_t> Out(128);
  K.launch({{1}, {64}}, Out);
  EXPECT_EQ(Out.read(), tabulate<uint32_t>(128, [&](int I) {
              return I % 2 ? All : I / 2 % Width % 3 ? 0 : All & 0x49249249;
            }));
}

TEST_P(Collective, LanesTakeALockInTurn) {
  Buffer<int> Count(1), Lock(1);
  Kernel(module("collectives"), "lock_by_lane")
      .launch({{40}, {50}}, Count, Lock);
  EXPECT_EQ(Count.read()[0], 2000);
}

TEST_P(Collective, AnItemWaitsForAnotherSubgroup) {
  Buffer<int> Out(3);
  Kernel(module("collectives"), "wait_for_last").launch({{3}, {96}}, Out);
  EXPECT_THAT(Out.read(), testing::ElementsAre(95, 191, 287));
}

} // namespace
} // namespace zep::test
