//===- Parser.cpp - From assembly text to instructions --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// An instruction reads, with most parts optional:
//
//   (W&~f0.1) add (16|M0) (lt)f1.0 (sat)r4.0<1>:d -r2.0<1;1,0>:d 3:w {options}
//   (predicate) opcode (lanes|first) (condition) result sources...
//
//===----------------------------------------------------------------------===//

#include "common/Settings.h"
#include "execution/Instruction.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

using namespace llvm;

namespace offload::simulator {

namespace {

/// The classes of Instructions.def.
enum class OpcodeClass { Branch, Idle, Send, Modular, Exact };

/// Reads one instruction. Any surprise clears IsValid, and reading goes on.
class Parser {
public:
  Parser(StringRef Text, Instruction &I) : I(I) {
    StringRef Body;
    std::tie(Body, Options) = Text.split("//").first.split('{');
    Rest = Body;
  }

  bool parse();

private:
  /// Skips spaces, and then takes \p Text if it is next.
  bool take(StringRef Text) {
    Rest = Rest.ltrim();
    return Rest.consume_front(Text);
  }
  void expect(StringRef Text) { IsValid &= take(Text); }
  bool isAtEnd() { return Rest.ltrim().empty(); }
  bool isAtNumber() {
    StringRef Next = Rest.ltrim(" -");
    return !Next.empty() && isDigit(Next.front());
  }
  StringRef takeWhile(function_ref<bool(char)> Belongs) {
    Rest = Rest.ltrim();
    StringRef Taken = Rest.take_while(Belongs);
    Rest = Rest.drop_front(Taken.size());
    return Taken;
  }
  uint64_t takeNumber() {
    bool IsNegative = take("-");
    uint64_t Value = 0;
    IsValid &= !Rest.consumeInteger(0, Value);
    return IsNegative ? -Value : Value;
  }
  template <typename T> T choose(StringSwitch<std::optional<T>> &Cases) {
    std::optional<T> Chosen = Cases.Default(std::nullopt);
    IsValid &= Chosen.has_value();
    return Chosen.value_or(T());
  }
  template <typename T> static auto match(StringRef Text) {
    return StringSwitch<std::optional<T>>(Text);
  }

  uint16_t parseFlag();
  void parsePredicate();
  OpcodeClass parseOpcode();
  void parseCondition();
  unsigned parseRegister(Operand &Op);
  void parseRegion(Operand &Op);
  Operand parseOperand();
  void parseBranch();
  void parseSend();
  void parseArithmetic(OpcodeClass Class);

  Instruction &I;
  StringRef Rest, Options, Function;
  bool IsValid = true;
};

} // namespace

uint16_t Parser::parseFlag() {
  expect("f");
  unsigned Number = takeNumber();
  expect(".");
  return reg::Flag + 4 * Number + 2 * takeNumber();
}

void Parser::parsePredicate() {
  if (!take("("))
    return;
  I.IgnoresMask = take("W");
  if (take(")"))
    return;
  take("&");
  I.InvertsPredicate = take("~");
  I.PredicateFlag = parseFlag();
  I.NeedsWholeGroup = take(".all");
  if (I.NeedsWholeGroup || take(".any")) {
    // Without a size, the group is all lanes of the instruction.
    I.PredicateGroup = isAtNumber() ? takeNumber() : UINT8_MAX;
    take("h");
  }
  expect(")");
}

OpcodeClass Parser::parseOpcode() {
  StringRef Whole = takeWhile([](char C) { return C != ' '; }), Stem;
  std::tie(Stem, Function) = Whole.split('.');
  bool HasArgument = Stem == "send" || Stem == "bfn";
  auto [Op, Class] =
      choose(match<std::pair<Opcode, OpcodeClass>>(HasArgument ? Stem : Whole)
#define INSTRUCTION(Name, Mnemonic, Class)                                     \
  .Case(Mnemonic, std::pair(Opcode::Name, OpcodeClass::Class))
#include "execution/Instructions.def"
      );
  I.Op = Op;
  return Class;
}

void Parser::parseCondition() {
  if (Rest.ltrim().starts_with("(sat)") || !take("("))
    return;
  I.Test = choose(match<Condition>(takeWhile(isAlpha))
                      .Cases({"eq", "ze"}, Condition::Eq)
                      .Cases({"ne", "nz"}, Condition::Ne)
                      .Case("gt", Condition::Gt)
                      .Case("ge", Condition::Ge)
                      .Case("lt", Condition::Lt)
                      .Case("le", Condition::Le)
                      .Case("ov", Condition::Overflow)
                      .Case("un", Condition::Unordered)
                      .Case("eo", Condition::EarlyOut));
  expect(")");
  I.ConditionFlag = parseFlag();
}

/// Returns the number of the sub-register, which counts in the operand's type.
unsigned Parser::parseRegister(Operand &Op) {
  if (take("null"))
    return 0;
  if (take("r[a0.")) {
    Op.Form = Operand::Indirect;
    Op.AddressRegister = takeNumber();
    if (take(","))
      Op.Offset = takeNumber();
    expect("]");
    return 0;
  }
  unsigned Wide = getPart().Arch.RegisterBytes;
  using Bank = std::pair<unsigned, unsigned>;
  auto [Start, Size] = choose(match<Bank>(takeWhile(isAlpha))
                                  .Case("r", Bank(reg::General, Wide))
                                  .Case("acc", Bank(reg::Accumulator, Wide))
                                  .Case("f", Bank(reg::Flag, 4))
                                  .Case("a", Bank(reg::Address, 0))
                                  .Case("cr", Bank(reg::Control, 0))
                                  .Case("sr", Bank(reg::State, 16))
                                  .Case("ce", Bank(reg::ChannelEnable, 0))
                                  .Case("msg", Bank(reg::Message, 0))
                                  .Case("tm", Bank(reg::Timestamp, 0)));
  I.ReadsLiveState |= Start == reg::ChannelEnable || Start == reg::Timestamp;
  Op.Form = Operand::Direct;
  Op.Offset =
      Start + (isAtNumber() && Rest[0] != ' ' ? takeNumber() : 0) * Size;
  // The operands of division's macros have no region, and are contiguous.
  if (Rest.consume_front(".nomme") || Rest.consume_front(".mme")) {
    Rest = Rest.drop_while(isDigit);
    Op.Stride = 1;
  }
  return Rest.consume_front(".") ? takeNumber() : 0;
}

/// Leaves the strides in elements. The forms are <stride>, <row stride;
/// stride>, <row stride; width, stride> and, with an address for each row,
/// <width, stride>.
void Parser::parseRegion(Operand &Op) {
  if (!Rest.consume_front("<"))
    return;
  Op.Stride = takeNumber();
  if (take(",")) {
    Op.Form = Operand::IndirectRows;
    Op.Width = std::exchange(Op.Stride, takeNumber());
  } else if (take(";")) {
    Op.RowStride = std::exchange(Op.Stride, takeNumber());
    if (take(","))
      Op.Width = std::exchange(Op.Stride, takeNumber());
    else if (!Op.Stride || Op.RowStride)
      Op.Width = Op.Stride ? std::max(Op.RowStride / Op.Stride, 1) : 1;
    if (Op.Width == 1)
      Op.Stride = Op.RowStride;
    if (Op.Width >= I.Lanes || Op.RowStride == Op.Width * Op.Stride)
      Op.Width = MaxLanes;
  }
  expect(">");
}

Operand Parser::parseOperand() {
  Operand Op;
  unsigned SubRegister = 0;
  if (isAtNumber()) {
    Op.Form = Operand::Immediate;
    Op.Value = takeNumber();
  } else {
    Op.Negate = take("-");
    Op.Invert = take("~");
    Op.Absolute = take("(abs)");
    SubRegister = parseRegister(Op);
    parseRegion(Op);
  }
  if (Rest.size() > 1 && Rest[0] == ':' && isAlpha(Rest[1])) {
    using enum DataType;
    expect(":");
    Op.Type = choose(match<DataType>(takeWhile(isAlpha))
                         .Case("ub", UB)
                         .Case("b", B)
                         .Case("uw", UW)
                         .Case("w", W)
                         .Case("ud", UD)
                         .Case("d", D)
                         .Case("uq", UQ)
                         .Case("q", Q)
                         .Case("v", V)
                         .Case("uv", UV)
                         .Case("hf", HF)
                         .Case("bf", BF)
                         .Case("f", F)
                         .Case("df", DF));
  }
  unsigned Size = getSize(Op.Type);
  Op.Offset += SubRegister * Size;
  Op.RowStride *= Size;
  Op.Stride *= Size;
  IsValid &=
      Op.Width && (Op.Form != Operand::Direct || Op.Offset < int(reg::End));
  return Op;
}

void Parser::parseBranch() {
  if (I.Op == Opcode::Call || I.Op == Opcode::CallAbsolute)
    I.Result = parseOperand();
  if (!isAtNumber()) {
    I.Sources[0] = parseOperand();
    return;
  }
  I.Next = takeNumber();
  I.Join = isAtNumber() ? int32_t(takeNumber()) : I.Next;
}

void Parser::parseSend() {
  I.RunsOn = Unit::Message;
  I.Target = choose(match<Receiver>(Function)
                        .Case("gtwy", Receiver::Gateway)
                        .Cases({"ugm", "ugml"}, Receiver::Global)
                        .Case("slm", Receiver::Local)
                        .Case("tgm", Receiver::Typed)
                        .Case("smpl", Receiver::Sampler)
                        .Case("dc0", Receiver::LegacyData0)
                        .Case("dc1", Receiver::LegacyData1));
  I.Result = parseOperand();
  I.Sources[0] = parseOperand();
  I.Sources[1] = parseOperand();
  if (take(":"))
    I.DataLength = takeNumber();
  if (isAtNumber()) {
    I.Extension = {.Form = Operand::Immediate, .Value = takeNumber()};
    I.ExtensionBits = I.Extension.Value;
  }
  if (I.Extension.Form == Operand::Null || take(":"))
    I.Extension = parseOperand();
  I.Descriptor = parseOperand();
}

/// Has copies of floats move bits, which keeps NaNs and denormals as they are.
static void retypeCopy(Instruction &I) {
  auto Sources = MutableArrayRef(I.Sources, I.NumSources);
  bool IsCopy =
      I.Op == Opcode::Mov || I.Op == Opcode::Movi || I.Op == Opcode::Sel;
  if (!IsCopy || I.Saturates || I.Test != Condition::None ||
      any_of(Sources, [&](const Operand &Op) {
        return Op.Type != I.Result.Type || Op.Negate || Op.Absolute;
      }))
    return;
  I.Result.Type = getBitsType(I.Result.Type);
  for (Operand &Op : Sources)
    Op.Type = I.Result.Type;
}

/// The quickest type that gives exact results.
static Unit chooseUnit(const Instruction &I, OpcodeClass Class) {
  bool HasFloat = false, HasQuad = getSize(I.Result.Type) == 8;
  bool IsModular = Class == OpcodeClass::Modular && !I.Saturates &&
                   !isFloat(I.Result.Type) && I.Test != Condition::Overflow &&
                   (I.Op != Opcode::Sel || I.Test == Condition::None);
  for (const Operand &Op : ArrayRef(I.Sources, I.NumSources)) {
    HasFloat |= isFloat(Op.Type);
    HasQuad |= getSize(Op.Type) == 8;
    IsModular &= !Op.Absolute;
  }
  // Halves are computed as doubles, so that they are rounded only once.
  if (HasFloat)
    return HasQuad || getSize(I.Result.Type) < 4 ? Unit::Double : Unit::Float;
  if (IsModular)
    return HasQuad ? Unit::Int64 : Unit::Int32;
  return HasQuad || I.Saturates ? Unit::Int128 : Unit::Int64;
}

void Parser::parseArithmetic(OpcodeClass Class) {
  if (I.Op == Opcode::Bfn)
    IsValid &= !Function.getAsInteger(0, I.Table);
  I.WritesAccumulator = Options.contains("AccWrEn");
  if (I.Op == Opcode::Mach && !getPart().Arch.HasMacl && !I.WritesAccumulator)
    I.Op = Opcode::Macl;

  parseCondition();
  I.Saturates = take("(sat)");
  I.Result = parseOperand();
  while (IsValid && !isAtEnd() && I.NumSources < std::size(I.Sources))
    I.Sources[I.NumSources++] = parseOperand();
  // A vector expands to eight words that lie under the result, so a result of
  // 32-bit elements takes every other one.
  for (Operand &Op : I.Sources)
    if (Op.Type == DataType::V || Op.Type == DataType::UV)
      Op.Stride = std::max(I.Result.Stride / 2, 1);
  // The second source of movi is unused.
  if (I.Op == Opcode::Movi)
    I.NumSources = 1;
  retypeCopy(I);
  I.RunsOn = chooseUnit(I, Class);
}

bool Parser::parse() {
  I.EndsThread = Options.contains("EOT");
  parsePredicate();
  OpcodeClass Class = parseOpcode();
  if (!IsValid || Class == OpcodeClass::Idle)
    return IsValid;
  if (take("(")) {
    I.Lanes = takeNumber();
    expect("|M");
    I.FirstLane = takeNumber();
    expect(")");
  }
  if (I.PredicateGroup == UINT8_MAX)
    I.PredicateGroup = I.Lanes;

  if (Class == OpcodeClass::Branch)
    parseBranch();
  else if (Class == OpcodeClass::Send)
    parseSend();
  else
    parseArithmetic(Class);
  return IsValid && isAtEnd();
}

Instruction parseInstruction(StringRef Text, unsigned Size) {
  Instruction I{.Size = uint8_t(Size)};
  if (!Parser(Text, I).parse())
    I = {.Size = uint8_t(Size)};
  SmallVector<StringRef> Parts;
  SplitString(Text, Parts);
  I.Text = join(Parts, " ");
  return I;
}

} // namespace offload::simulator
