//===- OpenCLStdTest.cpp - Every instruction of OpenCL.std ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Fixture.h"
#include "Rows.h"

#include <gmock/gmock.h>

namespace zep::test {
namespace {

void checkPrintf() {
  Module Code("kernels/OpenCLStd/Printf.spv");
  Buffer<char> Text({'a', 'b', 'c', 'd', 0});
  Buffer<int> Returned(std::vector<int>{7});
  testing::internal::CaptureStdout();
  Kernel(Code, "formats").launch({}, Text, Returned, 1.5F);
  EXPECT_EQ(testing::internal::GetCapturedStdout(),
            "plain 100%\n"
            "-1 4294967295 17 ff 0XFF x\n"
            "-1 255 -2 65534 -5000000000 ffffffffffffffff\n"
            "[   42] [42   ] [00042] [+42] [ 42] [  042] [   42]\n"
            "1.500000 1.50e+00 1.5E+00 1.5 0x1.8p+0 inf\n"
            "[literal] [abcd] [ab] [  abcd] [] [(null)]\n"
            "1,-2,3 1.5,3.0,4.5,6.0 0x1,0xff -1,2 0.25,0.5 1.5,-2\n"
            "0x1234\n"
            "%n %d\n");
  EXPECT_THAT(Returned.read(), testing::ElementsAre(0));
}

TEST(Printf, AFullBufferDropsWholeCalls) {
  constexpr uint32_t Groups = 8192, Size = 64;
  Module Code("kernels/OpenCLStd/Printf.spv");
  Buffer<uint32_t> Printed(1);
  testing::internal::CaptureStdout();
  Kernel(Code, "flood").launch({.Groups = {Groups}, .Size = {Size}}, Printed);
  std::string Text = testing::internal::GetCapturedStdout(), Wanted;
  uint32_t Count = Printed.read()[0];
  EXPECT_GT(Count, 0U);
  EXPECT_LT(Count, Groups * Size);
  while (Count--)
    Wanted += "a line that many work items print at once\n";
  EXPECT_TRUE(Text == Wanted) << Text.size() << " bytes for " << Wanted.size();
}

std::vector<Row> allRows() {
  std::vector<Row> Rows{{"printf", checkPrintf}};
  addFloatRows(Rows);
  addIntegerRows(Rows);
  addVectorRows(Rows);
  return Rows;
}

using OpenCLStd = testing::TestWithParam<Row>;

TEST_P(OpenCLStd, IsWithinItsBound) { GetParam().Check(); }

INSTANTIATE_TEST_SUITE_P(, OpenCLStd, testing::ValuesIn(allRows()),
                         [](const auto &Info) { return Info.param.Name; });

TEST(OpenCLStdTable, HasEveryInstructionOfTheGrammar) {
  const std::vector<std::string> Grammar = {
#include "Grammar.inc"
  };
  std::vector<std::string> Names;
  for (const Row &R : allRows())
    Names.push_back(R.Name);
  EXPECT_THAT(Names, testing::UnorderedElementsAreArray(Grammar));
}

} // namespace
} // namespace zep::test
