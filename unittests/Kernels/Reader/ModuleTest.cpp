//===- ModuleTest.cpp - Whole modules, good and bad -----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Evaluator.h"
#include "Fixture.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <random>

using testing::ElementsAre;
using testing::HasSubstr;

namespace zep::test {
namespace {

/// A module whose kernel "k" takes %out, a pointer to i32.
std::vector<uint8_t> makeModule(const std::string &Head,
                                const std::string &Globals,
                                const std::string &Body) {
  return assembleModule(
      "OpEntryPoint Kernel %k \"k\"\n" + Head,
      "%one = OpConstant %i32 1\n%real = OpConstant %f32 1\n" + Globals +
          "\n%type = OpTypeFunction %void %global_i32\n"
          "%k = OpFunction %void None %type\n"
          "%out = OpFunctionParameter %global_i32\n"
          "%entry = OpLabel\n" +
          Body + "\nOpReturn\nOpFunctionEnd\n");
}

void expectRefusal(std::span<const uint8_t> Image, const std::string &Cause,
                   const std::string &Options = "") {
  Module Code(Image, {.Options = Options, .MayFail = true});
  EXPECT_EQ(Code.Result, ZE_RESULT_ERROR_MODULE_BUILD_FAILURE) << Cause;
  EXPECT_THAT(Code.Log, HasSubstr(Cause));
}

int runOnce(const Module &Code) {
  Buffer<int> Out(1);
  Kernel(Code, "k").launch({}, Out);
  return Out.read()[0];
}

TEST(BadModule, IsRefusedWithItsCause) {
  struct Row {
    const char *Cause, *Head, *Globals, *Body;
  };
  const Row Rows[] = {
      // Unsupported.
      {"only plain images", "",
       "%t = OpTypeImage %void Cube 0 0 0 0 Unknown ReadOnly", ""},
      {"is not an image", "", "", "%x = OpImageQueryOrder %i32 %real"},
      {"needs 2 components", "",
       "%t = OpTypeImage %void 2D 0 0 0 0 Unknown ReadOnly\n%v = OpUndef %t",
       "%x = OpImageRead %f32x4 %v %one"},
      {"OpTypePipe", "", "%t = OpTypePipe ReadOnly", ""},
      {"OpDPdx", "", "", "%x = OpDPdx %f32 %real"},
      {"a width of 128", "", "%t = OpTypeInt 128 0", ""},
      {"'GLSL.std.450'", "%glsl = OpExtInstImport \"GLSL.std.450\"", "",
       "%x = OpExtInst %f32 %glsl Sin %real"},
      {"built-in variable", "OpDecorate %v BuiltIn FragCoord",
       "%t = OpTypePointer Input %f32x4\n%v = OpVariable %t Input",
       "%x = OpLoad %f32x4 %v"},
      {"Kernel execution model", "OpEntryPoint GLCompute %k \"shader\"", "",
       ""},
      {"Physical64", "OpMemoryModel Physical32 OpenCL", "", ""},
      {"rounding to nearest", "OpExecutionMode %k RoundingModeRTZ 32", "", ""},
      {"local memory with an initial value", "",
       "%t = OpTypePointer Workgroup %i32\n%v = OpVariable %t Workgroup %one",
       ""},
      {"one device at most", "", "%all = OpConstant %i32 0",
       "OpControlBarrier %all %one %one"},
      {"1 TiB", "",
       "%n = OpConstant %i64 0x4000000000000000\n%t = OpTypeArray %i64 %n", ""},
      {"uses SPV_INTEL_joint_matrix, which this driver does not support",
       "OpExtension \"SPV_INTEL_joint_matrix\"", "OpNop\n!0x000217e7 !900", ""},
      // Malformed.
      {"too few operands", "", "", "OpNop\n!0x000400f6 !900 !901 !0x100"},
      {"has the wrong type", "", "", "%x = OpIAdd %i32 %one %real"},
      {"has the wrong type", "", "", "%x = OpFAdd %i32 %real %real"},
      {"has the wrong type", "", "", "%x = OpLoad %i32 %one"},
      {"has the wrong type", "", "", "%x = OpExtInst %f32 %std pow %real %one"},
      {"has the wrong type", "", "", "%x = OpConvertFToS %i32x2 %real"},
      {"has the wrong type", "", "%c = OpConstantComposite %i32x2 %one %real",
       ""},
      {"differ in size", "", "", "%x = OpBitcast %i64 %one"},
      {"is not a value", "", "", "OpStore %out %nowhere"},
      {"is not a value", "", "", "OpStore %out %i32"},
      {"is not a type", "", "%t = OpTypeStruct %t", ""},
      {"has no size", "", "", "%x = OpLoad %void %out"},
      {"is not a label", "", "", "OpBranch %one\n%next = OpLabel"},
      {"has no terminator", "", "", "%next = OpLabel"},
      {"outside a block", "", "", "OpReturn"},
      {"defined by itself", "", "", "%x = OpCopyObject %i32 %x"},
      {"does not dominate", "", "", "OpStore %out %x\n%x = OpLoad %i32 %out"},
      {"has no value", "", "",
       "OpBranch %next\n%next = OpLabel\n%x = OpPhi %i32 %one %next"},
      {"out of range", "", "%c = OpConstantNull %i32x2",
       "%x = OpCompositeExtract %i32 %c 2"},
      {"more indices", "", "", "%x = OpAccessChain %global_i32 %out %one"},
      {"power of two", "", "", "OpStore %out %one Aligned 3"},
      {"call's type", "", "", "%x = OpFunctionCall %void %k %one"},
      {"in a circle", "", "%c = OpSpecConstantOp %i32 IAdd %c %one", ""},
      {"two kernels named 'k'", "OpEntryPoint Kernel %k \"k\"", "", ""},
      {"not a void function", "OpEntryPoint Kernel %one \"other\"", "", ""},
      {"out of range", "OpExecutionMode %k LocalSize 0 1 1", "", ""},
  };
  for (const Row &R : Rows) {
    SCOPED_TRACE(std::string(R.Head) + R.Globals + R.Body);
    expectRefusal(makeModule(R.Head, R.Globals, R.Body), R.Cause);
  }
}

TEST(BadModule, TypesCannotNestWithoutEnd) {
  for (const char *Twice : {"", " %t"}) {
    std::string Types = "%t0 = OpTypeStruct\n";
    for (int I = 0; I < 1000; ++I) {
      std::string Inner = std::to_string(I);
      Types += "%t" + std::to_string(I + 1) + " = OpTypeStruct %t" + Inner;
      Types += (*Twice ? Twice + Inner : "") + "\n";
    }
    expectRefusal(makeModule("", Types, ""), "a type may nest");
  }
}

TEST(BadModule, TruncationIsAnError) {
  std::vector<uint8_t> Image = makeModule("", "", "OpStore %out %one");
  for (size_t Size = Image.size() - 1; Size > Image.size() - 64; --Size)
    expectRefusal(std::span(Image).first(Size), "error: ");
}

TEST(BadModule, DamageGivesAModuleOrALog) {
  const std::vector<uint8_t> Original = readFile("kernels/Reader/Damaged.spv");
  std::mt19937 Random(1); // NOLINT(bugprone-random-generator-seed)
  int Refused = 0;
  for (int Round = 0; Round < 400; ++Round) {
    std::vector<uint8_t> Image = Original;
    // The low byte of a word is an opcode, an id or a small literal.
    for (int Changes = 0; Changes < 3; ++Changes)
      Image[Random() % (Image.size() / 4) * 4] = Random() % 128;
    Module Code(Image, {.MayFail = true});
    Refused += !Code.get();
    EXPECT_EQ(Code.Log.empty(), Code.get() != nullptr) << Round << Code.Log;
  }
  EXPECT_GT(Refused, 100);
}

TEST(Module, MayBeBigEndian) {
  std::vector<uint8_t> Image = makeModule("", "", "OpStore %out %one");
  for (auto Word = Image.begin(); Word != Image.end(); Word += 4)
    std::reverse(Word, Word + 4);
  EXPECT_EQ(runOnce(Module(Image)), 1);
}

TEST(Module, SpecializationReachesOperationsAndArrayLengths) {
  std::vector<uint8_t> Image = makeModule(
      "OpDecorate %n SpecId 3\nOpDecorate %flag SpecId 4",
      "%n = OpSpecConstant %i32 2\n%flag = OpSpecConstantTrue %bool_1\n"
      "%square = OpSpecConstantOp %i32 IMul %n %n\n"
      "%pair = OpSpecConstantComposite %i32x2 %n %square\n"
      "%second = OpSpecConstantOp %i32 CompositeExtract %pair 1\n"
      "%length = OpSpecConstantOp %i32 Select %flag %second %n\n"
      "%array = OpTypeArray %i8 %length\n"
      "%pointer = OpTypePointer CrossWorkgroup %array\n"
      "%null = OpConstantNull %pointer",
      "%size = OpSizeOf %i32 %null\nOpStore %out %size");
  EXPECT_EQ(runOnce(Module(Image)), 4);
  EXPECT_EQ(runOnce(Module(Image, {.Constants = {{3, 7}}})), 49);
  EXPECT_EQ(runOnce(Module(Image, {.Constants = {{3, 7}, {4, 0}}})), 7);
}

TEST(Module, NamesNeedNotBeIdentifiers) {
  Module Code(
      makeModule("OpEntryPoint Kernel %k \"a.b $41\"\n"
                 "OpDecorate %v LinkageAttributes \"sinf-\\\"x\" Export",
                 "%v = OpVariable %global_i32 CrossWorkgroup %one",
                 "OpCopyMemory %out %v"));
  int Value = 5;
  session().copy(Code.global("sinf-\"x"), &Value, sizeof(Value));
  Buffer<int> Out(1);
  Kernel(Code, "a.b $41").launch({}, Out);
  EXPECT_THAT(Out.read(), ElementsAre(5));
}

TEST(Module, PrintfMayBeImportedAndItsFormatComputed) {
  Module Code(
      makeModule("OpDecorate %printf LinkageAttributes \"printf\" Import",
                 "%generic = OpTypePointer Generic %i32\n"
                 "%signature = OpTypeFunction %i32 %generic\n"
                 "%printf = OpFunction %i32 None %signature\n"
                 "%format = OpFunctionParameter %generic\nOpFunctionEnd",
                 "%text = OpPtrCastToGeneric %generic %out\n"
                 "%status = OpFunctionCall %i32 %printf %text %real %one"));
  const std::string Format = "%.1f and %d";
  Buffer<char> Text(
      std::vector(Format.data(), Format.data() + Format.size() + 1));
  testing::internal::CaptureStdout();
  Kernel(Code, "k").launch({}, Text);
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "1.0 and 1");
}

// These are as icpx writes them. Words stand for what the assembler may lack.

TEST(Icpx, VendorsHintsAreIgnored) {
  // A capability, a mode and a decoration; a loop's count, and ivdep.
  Module Code(makeModule("OpNop\n!0x00020011 !6146\n!0x00040010 %k !6461 !128\n"
                         "!0x00040047 %out !6170 !0",
                         "",
                         "OpBranch %loop\n%loop = OpLabel\n"
                         "!0x000600f6 %end %loop !0x40100 !4 !0\n"
                         "OpBranch %end\n%end = OpLabel\nOpStore %out %one"));
  EXPECT_EQ(runOnce(Code), 1);
}

TEST(Icpx, TheHostFindsAVariableByItsDecorationAndMayWriteAConstant) {
  for (std::string HostAccess : {"!6147", "!6188"}) {
    Module Code(makeModule("OpDecorate %v Constant\n!0x00060047 %v " +
                               HostAccess + " !2 \"_Z1G\"",
                           "%v = OpVariable %global_i32 CrossWorkgroup %one",
                           "OpCopyMemory %out %v"),
                {.Options = ""});
    EXPECT_EQ(runOnce(Code), 1);
    int Value = 5;
    session().copy(Code.global("_Z1G"), &Value, sizeof(Value));
    EXPECT_EQ(runOnce(Code), 5);
  }
}

TEST(Icpx, LocalMemoryMayHaveANullInitializer) {
  Module Code(makeModule("",
                         "%t = OpTypePointer Workgroup %i32\n"
                         "%null = OpConstantNull %i32\n"
                         "%v = OpVariable %t Workgroup %null",
                         "OpStore %v %one\nOpCopyMemory %out %v"));
  EXPECT_EQ(runOnce(Code), 1);
}

TEST(Icpx, TypesMayBeOddLateAndContinued) {
  // The words are a struct and its constant, each in two instructions.
  Module Code(makeModule("",
                         "%null = OpConstantNull %i3\n%i3 = OpTypeInt 3 0\n"
                         "%n = OpConstant %i32 14\n"
                         "OpNop\n!0x0003001e %pair %i32 !0x000217ca %i32\n"
                         "!0x0004002c %pair %both %one !0x000217cb %n",
                         "%x = OpCompositeExtract %i32 %both 1\n"
                         "%y = OpUConvert %i3 %x\n%z = OpIAdd %i3 %y %null\n"
                         "%r = OpSConvert %i32 %z\nOpStore %out %r"));
  EXPECT_EQ(runOnce(Code), -2);
}

TEST(Icpx, BFloat16RoundsToEvenAndKeepsNaN) {
  // To bfloat16, back, and through an arithmetic fence.
  Case Trip{"$x = OpBitcast %f32 $a\nOpNop\n!0x000417e4 %i16 $short $x\n"
            "!0x000417e5 %f32 $y $short\n!0x00041801 %f32 $z $y\n"
            "$r = OpBitcast $R $z",
            {{I32,
              {0x3f807fff, 0x3f808000, 0x3f808001, 0xbf818000, 0x7f7fffff,
               0x7f800001, 0xffffffff}}},
            {I32}};
  evaluate({&Trip, 1});
  EXPECT_THAT(Trip.Result.Lanes,
              ElementsAre(0x3f800000, 0x3f800000, 0x3f810000, 0xbf820000,
                          0x7f800000, 0x7fc00000, 0xffff0000));
}

std::string link(const Module &First, const Module &Second) {
  ze_module_handle_t Both[] = {First.get(), Second.get()};
  ze_module_build_log_handle_t Log = nullptr;
  ze_result_t Result = zeModuleDynamicLink(2, Both, &Log);
  std::string Text = takeLog(Log);
  EXPECT_EQ(Result == ZE_RESULT_SUCCESS, Text.empty());
  return Text;
}

const Build Library{.Options = "-ze-take-global-address -library-compilation"};

TEST(Link, CyclesShareStaticVariablesAndAddressesInInitializers) {
  Module First("kernels/Reader/LinkedFIRST.spv", Library);
  Module Second("kernels/Reader/LinkedSECOND.spv", Library);
  ASSERT_EQ(link(First, Second), "");
  EXPECT_EQ(runOnce(First), 130);
  EXPECT_EQ(runOnce(Second), 231);
  EXPECT_EQ(runOnce(First), 332);
}

TEST(Link, WhatDoesNotFitIsNamed) {
  Module First("kernels/Reader/LinkedFIRST.spv", Library);
  EXPECT_THAT(link(First, Module("kernels/Reader/LinkedWRONG.spv", Library)),
              HasSubstr("'count' has different types"));
  EXPECT_THAT(link(First, Module(makeModule("", "", ""), Library)),
              HasSubstr("no module defines 'count', 'table'"));
}

TEST(BuildOption, ThoseOfIntelsUsersAreAccepted) {
  std::vector<uint8_t> Image = makeModule("", "", "OpStore %out %one");
  for (const char *Options :
       {"-cl-std=CL2.0 -cl-take-global-address -library-compilation -g",
        "-ze-opt-disable", "-ze-opt-level=1", "-ze-opt-level=O2", "-O0",
        "-ze-opt-greater-than-4GB-buffer-required -ze-opt-large-register-file",
        "-ze-intel-enable-auto-large-GRF-mode",
        "-cl-intel-greater-than-4GB-buffer-required -D X=1 -DY",
        "-igc_opts 'VISAOptions=-a -b,Other=1' -cl-fast-relaxed-math",
        "  -ze-fp32-correctly-rounded-divide-sqrt\t-cl-mad-enable "}) {
    Module Code(Image, {.Options = Options});
    EXPECT_EQ(Code.Log, "") << Options;
    EXPECT_EQ(runOnce(Code), 1) << Options;
  }
}

TEST(BuildOption, OthersAreNamed) {
  std::vector<uint8_t> Image = makeModule("", "", "");
  EXPECT_THAT(Module(Image, {.Options = "-cl-fast-math"}).Log,
              HasSubstr("'-cl-fast-math' is ignored"));
  expectRefusal(Image, "'O2' does not start with '-'", "O2");
  expectRefusal(Image, "takes a level from 0 to 3", "-ze-opt-level=high");
  expectRefusal(Image, "'-igc_opts' needs a value", "-igc_opts");
}

} // namespace
} // namespace zep::test
