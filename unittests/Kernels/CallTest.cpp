//===- CallTest.cpp - Pointers, recursion, and kernels that fail ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "KernelTest.h"

#include <climits>

namespace zep::test {
namespace {

KERNEL_TEST_SUITE(Call);
KERNEL_TEST_SUITE(Fault);

TEST_P(Call, ReachesABarrierThroughAPointer) {
  Kernel Rotate(module("calls"), "barrier_through_pointer");
  for (uint32_t Size : {1, 37, 256}) {
    Buffer<int> Out(3 * size_t(Size));
    Rotate.launch({{3}, {Size}}, Out, Local{Size * sizeof(int)});
    EXPECT_EQ(Out.read(), rotated(3, Size, 1));
  }
}

TEST_P(Call, ReachesABarrierThroughRecursion) {
  Buffer<int> Out(150);
  Kernel(module("calls"), "barrier_in_recursion")
      .launch({{3}, {50}}, Out, Local{200}, 6);
  EXPECT_EQ(Out.read(), rotated(3, 50, 6));
}

TEST_P(Call, OneItemHandsWorkToTheOthers) {
  Buffer<int> Out(120);
  Kernel(module("calls"), "workers").launch({{3}, {40}}, Out);
  EXPECT_EQ(Out.read(), tabulate(120, [](int I) { return I % 40 * 3; }));
}

TEST_P(Call, Recurses) {
  Buffer<int> Out(10);
  Kernel(module("calls"), "recursion").launch({{2}, {5}}, Out);
  EXPECT_THAT(Out.read(),
              testing::ElementsAre(0, 1, 1, 2, 3, 5, 8, 13, 21, 34));
}

/// Exits with 0 if the kernel loses the device. That may be for good, so it is
/// for a child process.
[[noreturn]] void runToFault(const std::string &File, const char *Name) {
  Module Code(File);
  Buffer<int64_t> Zeros(2);
  Kernel Failing(Code, Name);
  Failing.setArguments(Zeros);
  ze_result_t Result = Failing.run({{8}, {4}});
  std::cerr << succeeded(Result).message();
  std::_Exit(Result != ZE_RESULT_ERROR_DEVICE_LOST);
}

void expectFault(const std::string &File, const char *Name, const char *Text) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(runToFault(File, Name), testing::ExitedWithCode(0),
              session().isGPU() ? "" : Text);
}

TEST_P(Fault, NullFunctionPointerIsAnError) {
  expectFault(fileOf("faults"), "null_call",
              "'null_call' called a null function pointer");
}

TEST_P(Fault, TrapInOneItemIsAnError) {
  expectFault(fileOf("faults"), "assertion", "'assertion' trapped");
}

TEST_P(Fault, AFailedAssertionSaysWhereOnStderr) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(runToFault(fileOf("faults"), "sycl_assertion"),
              testing::ExitedWithCode(0),
              testing::HasSubstr("a.cpp:7: f(): global id: [21,2,3], local id: "
                                 "[1,5,6] Assertion `x < 3` failed.\n"));
}

TEST_P(Fault, EndlessRecursionIsAnError) {
  expectFault(fileOf("faults"), "endless_recursion",
              "out of stack.*ZE_PORTABLE_STACK_SIZE");
}

TEST_P(Fault, UndefinedDivisionDoesNotTrap) {
  Kernel Divide(module("faults"), "divide");
  Buffer<int> Values(std::vector{INT_MIN, 6});
  Divide.launch({{1}, {2}}, Values, -1);
  EXPECT_EQ(Values.read()[1], -6);
  Divide.launch({{1}, {2}}, Values, 0);
}

TEST_P(Fault, HugePrivateArrayWorksOrIsRefused) {
  Module Code(fileOf("huge"), {.MayFail = session().isGPU()});
  if (Code.Result != ZE_RESULT_SUCCESS)
    return;
  Buffer<int> Out(8);
  Kernel Fill(Code, "huge_private_array");
  Fill.setArguments(Out, 1024);
  ze_result_t Result = Fill.run({{4}, {2}});
  if (Result != ZE_RESULT_SUCCESS && session().isGPU())
    return;
  ASSERT_ZE(Result);
  EXPECT_EQ(Out.read(),
            tabulate(8, [](int I) { return 2 * I + (1 << 22) - 1024; }));
}

} // namespace
} // namespace zep::test
