//===- KernelTest.cpp - Kernels that clang compiled -----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Fixture.h"

namespace zep::test {
namespace {

/// Runs kernels that count their failures by source line.
class Compiled : public testing::TestWithParam<std::string> {
protected:
  void check(const std::string &Source, const std::vector<std::string> &Names,
             const std::vector<Dims> &Sizes) {
    Module Code("kernels/Reader/" + Source + GetParam() + ".spv");
    ASSERT_TRUE(Code.get());
    for (const std::string &Name : Names)
      for (Dims Size : Sizes) {
        Buffer<int> Failures(256);
        Kernel Checks(Code, Name);
        // On a GPU, a kernel's registers may limit its groups.
        ze_kernel_max_group_size_properties_ext_t Limit{
            ZE_STRUCTURE_TYPE_KERNEL_MAX_GROUP_SIZE_EXT_PROPERTIES};
        ze_kernel_properties_t Properties{ZE_STRUCTURE_TYPE_KERNEL_PROPERTIES,
                                          &Limit};
        ASSERT_ZE(zeKernelGetProperties(Checks.get(), &Properties));
        Size.X = std::min(Size.X, Limit.maxGroupSize);
        Checks.launch({.Groups = {3}, .Size = Size}, Failures);
        std::vector<int> Counts = Failures.read();
        for (size_t Line = 0; Line < Counts.size(); ++Line)
          EXPECT_EQ(Counts[Line], 0)
              << Source << " line " << Line << ", in " << Name
              << " with groups of " << Size.X << "x" << Size.Y << "x" << Size.Z;
      }
  }
};

TEST_P(Compiled, CollectivesHoldInGroupsOfAnyShape) {
  check("Groups",
        {"built_ins", "work_group", "sub_group", "divergent", "async_copy",
         "atomics"},
        {{1}, {64}, {5, 3, 3}, {1024}});
}

TEST_P(Compiled, CxxForOpenCLRuns) {
  check("Language", {"structs", "pointers", "control", "halves"}, {{2}});
}

INSTANTIATE_TEST_SUITE_P(Clang, Compiled, testing::Values("O0", "O2"),
                         [](const auto &Info) { return Info.param; });

TEST(Clang, OpenMPModuleLacksOnlyItsRuntime) {
  Module Code("kernels/Reader/OpenMP.spv");
  ASSERT_TRUE(Code.get());
  ze_module_properties_t Properties{ZE_STRUCTURE_TYPE_MODULE_PROPERTIES};
  ASSERT_ZE(zeModuleGetProperties(Code.get(), &Properties));
  EXPECT_TRUE(Properties.flags & ZE_MODULE_PROPERTY_FLAG_IMPORTS);
}

} // namespace
} // namespace zep::test
