//===- Evaluator.cpp - Runs single SPIR-V instructions --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Evaluator.h"
#include "Fixture.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <deque>
#include <numeric>
#include <random>
#include <spirv-tools/libspirv.hpp>
#include <sstream>

namespace zep::test {

std::string Type::name() const {
  return (IsFloat ? "f" : "i") + std::to_string(Bits) +
         (Lanes > 1 ? "x" + std::to_string(Lanes) : "");
}

Wide Type::toInt(uint64_t Lane, bool Signed) const {
  return Signed && Lane >> (Bits - 1) ? Lane - (Wide(1) << Bits) : Lane;
}

Wide Type::saturate(Wide X, bool Signed) const {
  Wide Limit = Wide(1) << (Bits - Signed);
  return std::clamp<Wide>(X, Signed ? -Limit : 0, Limit - 1);
}

Real Type::ulp(Real X) const {
  int Exponent = std::clamp(std::ilogb(X), 1 - maxExponent(), maxExponent());
  return std::ldexp(1.0L, Exponent + 1 - precision());
}

Real Type::decode(uint64_t Lane) const {
  uint64_t One = 1ULL << (precision() - 1), Digits = Lane % One;
  int Exponent = Lane / One % (2 * maxExponent() + 2);
  Real Size =
      std::ldexp(Real(Exponent ? Digits + One : Digits),
                 std::max(Exponent, 1) - maxExponent() + 1 - precision());
  if (Exponent > 2 * maxExponent())
    Size = Digits ? NAN : INFINITY;
  return Lane >> (Bits - 1) ? -Size : Size;
}

uint64_t Type::encode(Real X, int Rounding) const {
  uint64_t One = 1ULL << (precision() - 1);
  uint64_t Infinity = (2 * maxExponent() + 1) * One;
  uint64_t Sign = uint64_t(std::signbit(X)) << (Bits - 1);
  if (!std::isfinite(X))
    return std::isnan(X) ? Infinity | One / 2 : Sign | Infinity;
  bool Outward = Rounding == (Sign ? FE_DOWNWARD : FE_UPWARD);
  if (std::ilogb(X) > maxExponent())
    return Sign | (Infinity - !(Outward || Rounding == FE_TONEAREST));
  Real Steps = std::abs(X) / ulp(X);
  Steps = Rounding == FE_TONEAREST ? std::nearbyint(Steps)
          : Outward                ? std::ceil(Steps)
                                   : std::floor(Steps);
  return Sign | (std::ilogb(ulp(X) / ulp(0)) * One + uint64_t(Steps));
}

Real Type::error(uint64_t Lane, Real Exact) const {
  Real Got = decode(Lane), Beyond = std::ldexp(1.0L, maxExponent() + 1);
  if (std::isnan(Got) || std::isnan(Exact))
    return std::isnan(Got) && std::isnan(Exact) ? 0 : INFINITY;
  if (std::isinf(Exact) || (Exact == 0 && Got == 0))
    return Lane == encode(Exact) ? 0 : INFINITY;
  return std::abs(std::clamp(Got, -Beyond, Beyond) -
                  std::clamp(Exact, -Beyond, Beyond)) /
         ulp(Exact);
}

static std::vector<uint64_t> edgesOf(Type T) {
  std::vector<uint64_t> Edges;
  Wide Half = Wide(1) << (T.Bits - 1);
  if (!T.IsFloat) {
    for (Wide X : std::vector<Wide>{0, 1, 2, 3, 7, 127, 128, 255, 2049, 65519,
                                    (1 << 24) + 1, Half - 1, Half})
      Edges.insert(Edges.end(), {T.wrap(X), T.wrap(-X)});
    return Edges;
  }
  uint64_t One = T.encode(1), Infinity = T.encode(INFINITY);
  uint64_t Normal = 1ULL << (T.precision() - 1);
  for (uint64_t X : std::vector<uint64_t>{
           0, 1, Normal - 1, Normal, T.encode(0.5), One - 1, One, One + 1,
           T.encode(1.5), T.encode(2), T.encode(2.5), T.encode(3),
           T.encode(M_PI), T.encode(0x1p31), Infinity - 1, Infinity})
    Edges.insert(Edges.end(), {X, uint64_t(X | Half)});
  Edges.push_back(T.encode(NAN));
  return Edges;
}

std::vector<Column> makeInputs(const std::vector<Type> &Types) {
  constexpr size_t Count = 3072; // A multiple of every number of lanes.
  std::mt19937_64 Random(1);     // NOLINT(bugprone-random-generator-seed)
  std::vector<Column> Columns;
  for (Type T : Types) {
    std::vector<uint64_t> Edges = edgesOf(T), Lanes;
    constexpr size_t MaxEdges = 33;
    for (size_t I = 0; I < MaxEdges * MaxEdges; ++I)
      Lanes.push_back(Edges[(Columns.empty()       ? I % MaxEdges
                             : Columns.size() == 1 ? I / MaxEdges
                                                   : Random()) %
                            Edges.size()]);
    while (Lanes.size() < Count) {
      uint64_t Any = T.wrap(Random());
      Real Fraction = std::ldexp(Real(int64_t(Random())), -63);
      if (Lanes.size() % 3 == 0)
        Lanes.push_back(T.IsFloat && std::isnan(T.decode(Any)) ? 0 : Any);
      else if (T.IsFloat)
        Lanes.push_back(T.encode(std::ldexp(Fraction, int(Random() % 12) - 3)));
      else
        Lanes.push_back(T.wrap(T.toInt(Any, true) >> Random() % T.Bits));
    }
    Columns.push_back({T, Lanes});
  }
  return Columns;
}

static std::vector<uint8_t> assemble(const std::string &Text) {
  spvtools::SpirvTools Tools(SPV_ENV_UNIVERSAL_1_4);
  Tools.SetMessageConsumer(
      [](auto, const char *, const spv_position_t &At, const char *Message) {
        ADD_FAILURE() << "line " << At.line + 1 << ": " << Message;
      });
  std::vector<uint32_t> Words;
  Tools.Assemble(Text, &Words);
  auto *Bytes = reinterpret_cast<const uint8_t *>(Words.data());
  return {Bytes, Bytes + Words.size() * 4};
}

static std::string replace(std::string Text, const std::string &From,
                           const std::string &To) {
  for (size_t At = 0; (At = Text.find(From, At)) != std::string::npos;
       At += To.size())
    Text.replace(At, From.size(), To);
  return Text;
}

std::vector<uint8_t> assembleModule(const std::string &Head,
                                    const std::string &Body) {
  std::string Text;
  for (const char *Name : {"Kernel", "Addresses", "Linkage", "Int8", "Int16",
                           "Int64", "Float16", "Float64", "Vector16"})
    Text += std::string("OpCapability ") + Name + "\n";
  Text += "%std = OpExtInstImport \"OpenCL.std\"\n"
          "OpMemoryModel Physical64 OpenCL\n" +
          Head + "\n%void = OpTypeVoid\n%bool_1 = OpTypeBool\n";
  for (unsigned Lanes : {1, 2, 3, 4, 8, 16}) {
    std::string Count = std::to_string(Lanes);
    if (Lanes > 1)
      Text += replace("%bool_# = OpTypeVector %bool_1 #\n", "#", Count);
    for (Type T : {I8, I16, I32, I64, F16, F32, F64}) {
      std::string Bits = std::to_string(T.Bits);
      std::string Line = "%# = ";
      Line += Lanes > 1   ? "OpTypeVector %" + T.name() + " " + Count
              : T.IsFloat ? "OpTypeFloat " + Bits
                          : "OpTypeInt " + Bits + " 0";
      Line += "\n%global_# = OpTypePointer CrossWorkgroup %#\n";
      Text += replace(Line, "#", T.with(Lanes).name());
    }
  }
  return assemble(Text + Body);
}

static std::string writeKernel(const Case &C) {
  std::string Signature = "$type = OpTypeFunction %void", Parameters, Loads;
  auto Add = [&](Type T, const char *Base, const char *Element) {
    auto Fill = [&](const char *Line) {
      return replace(replace(replace(Line, "#", T.name()), "@", Base), "~",
                     Element);
    };
    Signature += Fill(" %global_#");
    Parameters += Fill("$@ = OpFunctionParameter %global_#\n");
    Loads += Fill("$~ = OpInBoundsPtrAccessChain %global_# $@ $i\n");
  };
  Add(C.Result.Of, "results", "result");
  Add(C.Stored.Of, "stored", "p");
  for (size_t I = 0; I < C.Inputs.size(); ++I) {
    std::string Base(1, 'A' + I), Name(1, 'a' + I), At = "at" + Name;
    Add(C.Inputs[I].Of, Base.c_str(), At.c_str());
    Loads += "$" + Name + " = OpLoad %" + C.Inputs[I].Of.name();
    Loads += " $" + At + "\n";
  }
  return Signature + "\n$kernel = OpFunction %void None $type\n" + Parameters +
         "$entry = OpLabel\n$ids = OpLoad %i64x3 %id\n"
         "$i = OpCompositeExtract %i64 $ids 0\n" +
         Loads + replace(C.Body, "$R", "%" + C.Result.Of.name()) +
         "\nOpStore $result $r\nOpReturn\nOpFunctionEnd\n";
}

/// Where lane \p Index of a column lies in memory, which pads 3-vectors.
static size_t offsetOf(Type T, size_t Index) {
  return (T.Lanes == 3 ? Index + Index / 3 : Index) * T.Bits / 8;
}

static void runCase(const Module &Code, const std::string &Name, Case &C) {
  uint32_t Items = C.Inputs[0].Lanes.size() / C.Inputs[0].Of.Lanes;
  std::vector<Column *> Columns{&C.Result, &C.Stored};
  for (Column *Output : Columns)
    Output->Lanes.resize(
        std::max<size_t>(Output->Lanes.size(), Items * Output->Of.Lanes));
  for (Column &Input : C.Inputs)
    Columns.push_back(&Input);

  Kernel K(Code, Name);
  std::deque<Buffer<uint8_t>> Buffers;
  for (const Column *From : Columns) {
    std::vector<uint8_t> Bytes(offsetOf(From->Of, From->Lanes.size()));
    for (size_t I = 0; I < From->Lanes.size(); ++I)
      std::memcpy(&Bytes[offsetOf(From->Of, I)], &From->Lanes[I],
                  From->Of.Bits / 8);
    Buffers.emplace_back(Bytes);
    K.setArgument(Buffers.size() - 1, Buffers.back());
  }
  uint32_t Size = std::gcd(Items, 64U);
  ASSERT_ZE(K.run({.Groups = {Items / Size}, .Size = {Size}}));
  for (size_t Output : {0, 1}) {
    Column &To = *Columns[Output];
    std::vector<uint8_t> Bytes = Buffers[Output].read();
    for (size_t I = 0; I < To.Lanes.size(); ++I)
      std::memcpy(&To.Lanes[I], &Bytes[offsetOf(To.Of, I)], To.Of.Bits / 8);
  }
}

void evaluate(std::span<Case> Cases) {
  std::string Entries,
      Decorations = "OpDecorate %id BuiltIn GlobalInvocationId\n";
  std::string Signatures = "%input = OpTypePointer Input %i64x3\n"
                           "%id = OpVariable %input Input\n";
  std::string Kernels;
  for (size_t I = 0; I < Cases.size(); ++I) {
    std::string Name = "k" + std::to_string(I), Prefix = "%" + Name + "_";
    Entries += replace("OpEntryPoint Kernel %#_kernel \"#\" %id\n", "#", Name);
    Decorations += replace(Cases[I].Decorations, "$", Prefix) + "\n";
    // Types and constants move out of the function.
    std::istringstream Lines(replace(writeKernel(Cases[I]), "$", Prefix));
    for (std::string Line; std::getline(Lines, Line);) {
      bool IsGlobal = Line.find("OpType") != std::string::npos ||
                      Line.find("OpConstant") != std::string::npos;
      (IsGlobal ? Signatures : Kernels) += Line + "\n";
    }
  }
  Module Code(assembleModule(Entries + Decorations, Signatures + Kernels));
  ASSERT_TRUE(Code.get());
  for (size_t I = 0; I < Cases.size(); ++I)
    runCase(Code, "k" + std::to_string(I), Cases[I]);
}

} // namespace zep::test
