//===- FeatureTest.cpp - One small kernel per SPIR-V feature --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "KernelTest.h"

namespace zep::test {
namespace {

KERNEL_TEST_SUITE(Feature);

void expectAnswers(const Module &Code, const char *Name) {
  Buffer<int> Out(64);
  Kernel(Code, Name).launch({{4}, {16}}, Out);
  EXPECT_EQ(Out.read(), tabulate(64, [](int I) { return 42 + I; }));
}

#define FEATURE(Test, Source, Name)                                            \
  TEST_P(Feature, Test) { expectAnswers(module(Source), Name); }
FEATURE(Basic, "features", "basic")
FEATURE(Barrier, "features", "group_barrier")
FEATURE(GenericPointer, "features", "generic_pointer")
FEATURE(ToGlobalAndToLocal, "features", "to_space")
FEATURE(Subgroup, "features", "subgroup")
FEATURE(ShuffleAndBallot, "features", "shuffle_ballot")
FEATURE(Variable, "features", "variable")
FEATURE(LargeVariable, "features", "large_variable")
FEATURE(Double, "features", "fp64")
FEATURE(Half, "features", "fp16")
FEATURE(Atomic32, "features", "atomic32")
FEATURE(Atomic64, "features", "atomic64")
FEATURE(FunctionPointer, "calls", "function_pointer")

TEST_P(Feature, HostAndKernelAgreeOnAVariablesAddress) {
  Buffer<void *> Out(1);
  Kernel(module("features"), "variable_address").launch({}, Out);
  EXPECT_EQ(Out.read()[0], module("features").global("Answer"));
}

TEST_P(Feature, SpecializationConstant) {
  expectAnswers(Module(fileOf("features"), {.Constants = {{7, 42}}}),
                "spec_constant");
}

TEST_P(Feature, ImportedFunction) {
  Module Importer(fileOf("importer"));
  Module Exporter(fileOf("exporter"), {.Options = "-library-compilation"});
  std::array Both{Importer.get(), Exporter.get()};
  ASSERT_ZE(zeModuleDynamicLink(Both.size(), Both.data(), nullptr));
  expectAnswers(Importer, "imports");
}

TEST_P(Feature, TheAddressOfAnImportedFunctionGetsAWarning) {
  Module Importer(fileOf("pointing"));
  Module Exporter(fileOf("exporter"), {.Options = "-library-compilation"});
  std::array Both{Importer.get(), Exporter.get()};
  testing::internal::CaptureStderr();
  EXPECT_ZE(zeModuleDynamicLink(Both.size(), Both.data(), nullptr));
  EXPECT_THAT(testing::internal::GetCapturedStderr(),
              testing::HasSubstr("imports 'other' has its own copy"));
  expectAnswers(Importer, "imports");
}

TEST_P(Feature, Printf) {
  testing::internal::CaptureStdout();
  expectAnswers(module("features"), "print");
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "[7 str]");
}

TEST_P(Feature, PointerInMemory) {
  std::vector<int> Answers = tabulate(64, [](int I) { return 42 + I; });
  Buffer<int> In(Answers), Out(130);
  session().copy(Out.get() + 128, &In.Start, sizeof(void *));
  Kernel(module("features"), "indirect").launch({{4}, {16}}, Out);
  std::vector<int> Result = Out.read();
  Result.resize(64);
  EXPECT_EQ(Result, Answers);
}

} // namespace
} // namespace zep::test
