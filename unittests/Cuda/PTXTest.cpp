//===- PTXTest.cpp - The generated code, without a GPU --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//===----------------------------------------------------------------------===//

#include "CompilerClient.h"
#include "Fixture.h"
#include "cuda/PTXImage.h"

#include <gmock/gmock.h>

#include <cstdlib>
#include <cstring>

using namespace testing;
using namespace zep;

namespace {

struct Compiled {
  compiler::Program Program;
  cuda::PTXImage Image;

  uint64_t dynamicVariableBytes(const std::string &Kernel) const {
    for (size_t I = 0; I < Program.Info.Kernels.size(); ++I)
      if (Program.Info.Kernels[I].Name == Kernel)
        return Image.DynamicVariableBytes[I];
    ADD_FAILURE() << "no kernel " << Kernel;
    return 0;
  }
};

Compiled compileSPIRV(const std::vector<uint8_t> &SPIRV, int Capability = 90,
                      const char *Options = "") {
  static compiler::CompilerClient Compiler(test::getCompilerPath());
  std::string Log, Code;
  Compiled Result;
  llvm::Error Err =
      Compiler.translate(SPIRV, Options, Log).moveInto(Result.Program);
  if (!Err)
    Err = Compiler.compileToPTX(Result.Program, Capability, Log).moveInto(Code);
  EXPECT_EQ(toString(std::move(Err)), "");
  EXPECT_TRUE(ArchiveReader(Code)(Result.Image));
  return Result;
}

Compiled compile(const std::string &Name, int Capability = 90,
                 const char *Options = "") {
  return compileSPIRV(test::readFile("cuda/" + Name + ".spv"), Capability,
                      Options);
}

TEST(PTXTest, AccessesNameTheirAddressSpace) {
  std::string Text = compile("MatrixProduct").Image.Text;
  EXPECT_THAT(Text, HasSubstr("ld.global"));
  EXPECT_THAT(Text, HasSubstr("ld.shared"));
  EXPECT_THAT(Text, Not(ContainsRegex("\t(ld|st)\\.(v[24]\\.)?[bfu]32")));
}

TEST(PTXTest, TheMatrixProductIsOneFusedFunction) {
  cuda::PTXImage Image = compile("MatrixProduct").Image;
  EXPECT_THAT(Image.Text, HasSubstr("fma.rn.f32"));
  EXPECT_THAT(Image.Text, HasSubstr(".reqntid 16, 16, 1"));
  EXPECT_THAT(Image.Text, Not(HasSubstr(".func")));
  EXPECT_THAT(Image.Text, Not(HasSubstr(".local")));
  EXPECT_FALSE(Image.HasDynamicStack);
  EXPECT_THAT(Image.DynamicVariableBytes, ElementsAre(0));
}

TEST(PTXTest, ABoundOnTheGroupSizeReachesTheAssembler) {
  // Turns the execution mode LocalSize 16 16 1 into MaxWorkgroupSizeINTEL.
  constexpr uint32_t LocalSize[] = {17, 16, 16, 1}, MaxSize = 5893;
  std::vector<uint8_t> SPIRV = test::readFile("cuda/MatrixProduct.spv");
  void *Mode = memmem(SPIRV.data(), SPIRV.size(), LocalSize, sizeof(LocalSize));
  ASSERT_NE(Mode, nullptr);
  std::memcpy(Mode, &MaxSize, sizeof(MaxSize));

  EXPECT_THAT(compileSPIRV(SPIRV).Image.Text, HasSubstr(".maxntid 256"));
}

TEST(PTXTest, TargetsTheNewestKnownGPUThatIsNotLater) {
  for (auto [Capability, Target] :
       {std::pair(70, "sm_70"), std::pair(88, "sm_87"),
        std::pair(120, "sm_90")})
    EXPECT_THAT(compile("MatrixProduct", Capability).Image.Text,
                HasSubstr(std::string(".target ") + Target));
}

TEST(PTXTest, OnlyLargeLocalVariablesBecomeDynamic) {
  Compiled Limits = compile("Limits-O2");
  EXPECT_GE(Limits.dynamicVariableBytes("large_local"), (56U << 10) + 12);
  EXPECT_EQ(Limits.dynamicVariableBytes("generic_atomics"), 0U);
}

TEST(PTXTest, OnlyFastMathMakesDivisionApproximate) {
  EXPECT_THAT(compile("Limits-O2").Image.Text, Not(HasSubstr("div.approx")));
  EXPECT_THAT(compile("Limits-O2", 90, "-cl-fast-relaxed-math").Image.Text,
              HasSubstr("div.approx"));
}

TEST(PTXTest, RecursionAsksForStack) {
  EXPECT_TRUE(compile("Limits-O2").Image.HasDynamicStack);
}

TEST(PTXTest, InitialValuesKeepThePaddingOfVectors) {
  EXPECT_THAT(compile("Limits-O2").Image.Text,
              HasSubstr("3, 0, 0, 0, 4, 0, 5, 0, 6, 0, 0, 0, 34}"));
}

TEST(PTXTest, AtomicsKeepTheirOrderAndScope) {
  EXPECT_THAT(compile("Limits-O2").Image.Text,
              ContainsRegex("fence.acq_rel.sys;[^:]*atom.relaxed.sys.add.u32"
                            "[^:]*fence.acq_rel.sys;"));
}

TEST(PTXTest, NVIDIAsAssemblerAcceptsIt) {
  // NOLINTBEGIN(bugprone-command-processor): fixed commands.
  if (std::system("command -v ptxas >/dev/null") != 0)
    GTEST_SKIP() << "ptxas, of the CUDA toolkit, is not on the PATH";
  for (const char *Name : {"Limits-O0", "Limits-O2", "MatrixProduct"}) {
    FILE *Assembler = popen("ptxas -arch=sm_90 -o /dev/null -", "w");
    ASSERT_NE(Assembler, nullptr);
    std::fputs(compile(Name).Image.Text.c_str(), Assembler);
    EXPECT_EQ(pclose(Assembler), 0) << Name;
  }
  // NOLINTEND(bugprone-command-processor)
}

} // namespace
