//===- BarrierTest.cpp - Barriers wherever they may stand -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "KernelTest.h"

namespace zep::test {
namespace {

KERNEL_TEST_SUITE(Barrier);

void expectRotation(const Module &Code, const char *Name) {
  Kernel Rotate(Code, Name);
  for (uint32_t Size : {1, 7, 64, 101})
    for (int Times : {0, 1, 8}) {
      Buffer<int> Out(5 * size_t(Size));
      Rotate.launch({{5}, {Size}}, Out, Local{Size * sizeof(int)}, Times);
      EXPECT_EQ(Out.read(), rotated(5, Size, Times))
          << Size << " items, " << Times << " times";
    }
}

#define ROTATION(Test, Name)                                                   \
  TEST_P(Barrier, Test) { expectRotation(module("barriers"), Name); }
ROTATION(InALoop, "in_loop")
ROTATION(InNestedLoops, "in_nested_loops")
ROTATION(InAConditional, "in_conditional")
ROTATION(InASwitch, "in_switch")
ROTATION(InACalledFunction, "in_function")
ROTATION(InALoopCountedInLocalMemory, "count_in_memory")
ROTATION(InALoopCountedByEachItem, "count_per_item")
ROTATION(AfterAnAssertion, "after_assertion")
ROTATION(KeepsEachItemsValues, "live_values")

TEST_P(Barrier, HoldsWhenTheDriverDoesNotOptimize) {
  Module Code(fileOf("barriers"), {.Options = "-ze-opt-disable"});
  for (const char *Name : {"in_function", "count_per_item", "live_values"})
    expectRotation(Code, Name);
}

TEST_P(Barrier, DoesNotWaitForItemsThatReturned) {
  Buffer<int> Out(128);
  Kernel(module("barriers"), "early_return")
      .launch({{2}, {64}}, Out, Local{256}, 37);
  EXPECT_EQ(Out.read(), tabulate(128, [](int I) {
              return I % 64 < 37 ? I / 64 * 64 + 36 - I % 64 : 0;
            }));
}

TEST_P(Barrier, KeepsWhatAnItemReadBeforeItWrote) {
  Buffer<int> Out(std::vector{5, 0, 8, 0});
  Kernel(module("barriers"), "read_then_write").launch({{2}, {40}}, Out);
  EXPECT_THAT(Out.read(), testing::ElementsAre(6, 5, 9, 8));
}

TEST_P(Barrier, SumsATree) {
  Buffer<int> Out(9);
  Kernel(module("barriers"), "tree_sum").launch({{9}, {256}}, Out, Local{1024});
  EXPECT_EQ(Out.read(), tabulate(9, [](int Group) {
              return Group * 256 * 256 + 255 * 128;
            }));
}

TEST_P(Barrier, MultipliesMatricesWithAndWithoutTiles) {
  constexpr int Size = 40, Count = Size * Size;
  auto A = tabulate<float>(Count, [](int I) { return I % 7; });
  auto B = tabulate<float>(Count, [](int I) { return I % 11 - 5; });
  auto Product = tabulate<float>(Count, [&](int I) {
    float Sum = 0;
    for (int K = 0; K < Size; ++K)
      Sum += A[I / Size * Size + K] * B[K * Size + I % Size];
    return Sum;
  });
  for (const char *Name : {"tiled_product", "plain_product"}) {
    Buffer<float> Out(Count);
    Kernel(module("barriers"), Name)
        .launch({{5, 5}, {8, 8}}, Buffer(A), Buffer(B), Out, Size);
    EXPECT_EQ(Out.read(), Product) << Name;
  }
}

// The CPU back end names each kernel that gets no vectorisable loops.
TEST_P(Barrier, OrdinaryKernelsAvoidTheFallbacks) {
  using testing::HasSubstr, testing::Not;
  for (const char *Source : {"barriers", "features", "memory"})
    EXPECT_THAT(module(Source).Log, Not(HasSubstr("fibers")));
  for (std::string Name :
       {"in_loop", "in_nested_loops", "in_conditional", "in_switch",
        "in_function", "count_in_memory", "after_assertion", "live_values",
        "tree_sum", "tiled_product"})
    EXPECT_THAT(module("barriers").Log, Not(HasSubstr("'" + Name + "'")));
  for (std::string Name : {"subgroup_collectives", "group_collectives"})
    EXPECT_THAT(module("collectives").Log, Not(HasSubstr("'" + Name + "'")));
  if (session().isGPU())
    return;
  for (std::string Name : {"grid_stride", "strided_results", "strided_rounds"})
    EXPECT_THAT(module("memory").Log, Not(HasSubstr("'" + Name + "'")));
  EXPECT_THAT(module("memory").Log,
              HasSubstr("'strided_search' runs in steps"));
  EXPECT_THAT(module("calls").Log,
              HasSubstr("'barrier_through_pointer' runs on fibers"));
}

} // namespace
} // namespace zep::test
