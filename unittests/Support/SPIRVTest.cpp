//===- SPIRVTest.cpp - Reading and patching SPIR-V ------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "SPIRVParse.h"
#include "SPIRVSpecialize.h"

#include <gmock/gmock.h>

#include <random>

using namespace llvm;
using namespace offload::spirv;
using testing::ElementsAre;
using testing::HasSubstr;
using enum spv::Op;

namespace {

using Words = std::vector<uint32_t>;

Words assemble(std::initializer_list<std::pair<spv::Op, Words>> Instructions) {
  Words All{spv::MagicNumber, 0x10400, 0, 100, 0};
  for (const auto &[Opcode, Operands] : Instructions)
    appendInstruction(All, Opcode, Operands);
  return All;
}

StringRef bytesOf(const Words &All) {
  return {reinterpret_cast<const char *>(All.data()), All.size() * 4};
}

Module load(const Words &All) { return cantFail(Module::read(bytesOf(All))); }

std::string refusalOf(StringRef Bytes) {
  return toString(Module::read(Bytes).takeError());
}

constexpr auto SpecId = uint32_t(spv::Decoration::SpecId);

/// Has a flag, a short, a long and an integer of 5 bits, with the SpecIds 0 to
/// 3, and a composite of the short and the long.
Words makeConstants(spv::Op Flag, uint32_t Short, uint64_t Long,
                    uint32_t Narrow) {
  return assemble(
      {{OpDecorate, {10, SpecId, 0}},
       {OpDecorate, {11, SpecId, 1}},
       {OpDecorate, {12, SpecId, 2}},
       {OpDecorate, {20, SpecId, 3}},
       {OpDecorationGroup, {20}},
       {OpGroupDecorate, {20, 13}},
       {OpTypeBool, {1}},
       {OpTypeInt, {2, 16, 0}},
       {OpTypeInt, {3, 64, 0}},
       {OpTypeInt, {4, 5, 0}},
       {OpTypeStruct, {5, 2, 3}},
       {Flag, {1, 10}},
       {OpSpecConstant, {2, 11, Short}},
       {OpSpecConstant, {3, 12, uint32_t(Long), uint32_t(Long >> 32)}},
       {OpSpecConstant, {4, 13, Narrow}},
       {OpSpecConstantComposite, {5, 14, 11, 12}}});
}
Words makeConstants() { return makeConstants(OpSpecConstantFalse, 1, 2, 3); }

void ignoreInstruction(const ParsedInstruction &) {}

TEST(SPIRVTest, IteratesInEitherByteOrderAndAtAnyAlignment) {
  Words All =
      assemble({{OpTypeBool, {1}}, {OpNop, {}}, {OpTypeInt, {2, 8, 0}}});
  Words Swapped;
  for (uint32_t Word : All)
    Swapped.push_back(byteswap(Word));
  for (const Words *Given : {&All, &Swapped}) {
    std::string Shifted = "x" + bytesOf(*Given).str();
    Module Read = cantFail(Module::read(StringRef(Shifted).drop_front()));
    EXPECT_EQ(Read.wasByteSwapped(), Given == &Swapped);
    std::vector<std::pair<spv::Op, size_t>> Seen;
    for (Instruction Inst : Read)
      Seen.emplace_back(Inst.opcode(), Read.offsetOf(Inst));
    EXPECT_THAT(Seen, ElementsAre(std::pair(OpTypeBool, 5), std::pair(OpNop, 7),
                                  std::pair(OpTypeInt, 8)));
  }
}

TEST(SPIRVTest, NamesWhatIsWrongWithTheFraming) {
  Words All = assemble({{OpTypeInt, {2, 8, 0}}});
  EXPECT_THAT(refusalOf(""), HasSubstr("0 bytes"));
  EXPECT_THAT(refusalOf(bytesOf(All).take_front(16)), HasSubstr("16 bytes"));
  EXPECT_THAT(refusalOf(bytesOf(All).drop_back()), HasSubstr("35 bytes"));
  EXPECT_THAT(refusalOf(bytesOf(All).drop_back(4)),
              HasSubstr("word 5 is cut short"));
  EXPECT_THAT(refusalOf(bytesOf(All).drop_front(4)), HasSubstr("magic number"));
  All.push_back(0);
  EXPECT_THAT(refusalOf(bytesOf(All)), HasSubstr("word 9 has no length"));
}

TEST(SPIRVTest, StringsEndAtTheTerminatorOrWithTheWords) {
  for (StringRef Text : {"abc", "abcd", "abcde"}) {
    Words Name;
    appendInstruction(Name, OpName, {1}, Text);
    EXPECT_EQ(Name.size(), 3 + Text.size() / 4);
    EXPECT_EQ(readString(ArrayRef(Name).drop_front(2)), Text);
  }
  EXPECT_EQ(readString({0x64636261}), "abcd");
  EXPECT_EQ(readString({}), "");
}

TEST(SPIRVTest, SpecializesEachKindOfScalar) {
  const uint64_t Ones = UINT64_MAX, Long = 0x123456789abcdef0;
  const uint8_t True = 2;
  Module Subject = load(makeConstants());
  EXPECT_TRUE(cantFail(specialize(
      Subject,
      {{0, &True, 1}, {1, &Ones}, {2, &Ones}, {2, &Long, 8}, {3, &Ones}})));
  EXPECT_EQ(Subject.words().vec(),
            makeConstants(OpSpecConstantTrue, 0xffff, Long, 31));
}

TEST(SPIRVTest, IgnoresAConstantThatTheModuleLacks) {
  const uint32_t Value = 1;
  Module Subject = load(makeConstants());
  EXPECT_FALSE(cantFail(specialize(Subject, {{UINT32_MAX, &Value}})));
  EXPECT_EQ(Subject.words().vec(), makeConstants());
}

TEST(SPIRVTest, RefusesAValueOfTheWrongSize) {
  const uint64_t Value = 1;
  Module Subject = load(makeConstants());
  EXPECT_EQ(toString(specialize(Subject, {{1, &Value, 8}}).takeError()),
            "the specialization constant 1 has 2 bytes, but 8 were given");
  Module Wide = load(assemble({{OpDecorate, {2, SpecId, 0}},
                               {OpTypeInt, {1, 96, 0}},
                               {OpSpecConstant, {1, 2, 0, 0, 0}}}));
  EXPECT_THAT(toString(specialize(Wide, {{0, &Value}}).takeError()),
              HasSubstr("has 12 bytes"));
}

TEST(SPIRVTest, TolerantParseTakesWhatIsNewerThanTheGrammar) {
  Module Subject = load(assemble({{OpCapability, {60000}},
                                  {OpDecorate, {1, 60000, 7}},
                                  {OpTypeInt, {1, 32, 0}},
                                  {OpConstantNull, {1, 2, 0}},
                                  {OpArithmeticFence, {1, 3, 2}}}));
  EXPECT_THAT(toString(parse(Subject, ignoreInstruction)), HasSubstr("60000"));
  using Row = std::tuple<spv::Op, uint32_t, bool>;
  std::vector<Row> Seen;
  cantFail(parseTolerantly(Subject, [&](const ParsedInstruction &Inst) {
    Seen.emplace_back(Inst.Words.opcode(), Inst.Result, Inst.IsChecked);
  }));
  EXPECT_THAT(
      Seen, ElementsAre(Row(OpCapability, 0, false), Row(OpDecorate, 0, false),
                        Row(OpTypeInt, 1, true), Row(OpConstantNull, 2, true),
                        Row(OpArithmeticFence, 3, true)));
}

TEST(SPIRVTest, TolerantParseChecksWhatTheCallerNeeds) {
  constexpr auto Unknown = spv::Op(60000);
  auto IsKnown = [](Instruction Inst) { return Inst.opcode() != Unknown; };
  Module Newer = load(assemble({{Unknown, {1}}, {OpTypeBool, {2}}}));
  EXPECT_THAT(toString(parseTolerantly(Newer, ignoreInstruction)),
              HasSubstr("60000"));
  EXPECT_EQ(toString(parseTolerantly(Newer, ignoreInstruction, IsKnown)), "");
  Module Short = load(assemble({{Unknown, {1}}, {OpTypeInt, {2}}}));
  EXPECT_THAT(toString(parseTolerantly(Short, ignoreInstruction, IsKnown)),
              HasSubstr("OpTypeInt"));
}

TEST(SPIRVTest, DamagedModulesAreRefusedOrStayWithinTheirWords) {
  const uint64_t Value = UINT64_MAX;
  // NOLINTNEXTLINE(bugprone-random-generator-seed): a failure must repeat.
  std::mt19937 Random(1);
  unsigned Refused = 0, Parsed = 0;
  for (int Round = 0; Round < 5000; ++Round) {
    Words All = makeConstants();
    for (int Damage = 0; Damage < 2; ++Damage) {
      uint32_t &Word = All[Random() % All.size()];
      const uint32_t Choices[] = {0,
                                  UINT32_MAX,
                                  UINT32_MAX - 1,
                                  Word + 0x10000,
                                  Word - 0x10000,
                                  Word ^ 1U << Random() % 32};
      Word = Choices[Random() % std::size(Choices)];
    }
    std::optional<Module> Subject =
        expectedToOptional(Module::read(bytesOf(All)));
    Refused += !Subject;
    if (!Subject)
      continue;
    consumeError(
        specialize(*Subject,
                   {{0, &Value}, {1, &Value}, {2, &Value}, {3, &Value}})
            .takeError());
    size_t End = HeaderWords;
    Error Err = parseTolerantly(*Subject, [&](const ParsedInstruction &Inst) {
      EXPECT_EQ(Subject->offsetOf(Inst.Words), End);
      End += Inst.Words.size();
    });
    if (!errorToBool(std::move(Err))) {
      ++Parsed;
      ASSERT_EQ(End, All.size()) << "round " << Round;
    }
  }
  EXPECT_GT(Refused, 100U);
  EXPECT_GT(Parsed, 100U);
}

} // namespace
