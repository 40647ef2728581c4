//===- L0Tuning.cpp - Intel's controls for each kernel --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "L0Tuning.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/GlobPattern.h"

#include <spirv/unified1/spirv.hpp11>

using namespace llvm;
using spv::Op;

namespace offload {
namespace {

struct TunedKernel {
  StringRef Name;
  bool HasOwnSubGroupSize = false;
  KernelOptions Options;
};

/// The parts of a module that come before its types.
struct Preamble {
  /// Where execution modes, and decorations, may be inserted.
  size_t Modes = 0, Decorations = 0;
  MapVector<uint64_t, TunedKernel> Kernels;
  bool AsksForFastMath = false;
};

constexpr size_t FirstInstruction = 5;

StringRef toText(ArrayRef<uint32_t> Words) {
  StringRef Bytes(reinterpret_cast<const char *>(Words.data()),
                  Words.size() * sizeof(uint32_t));
  return Bytes.take_until([](char C) { return C == 0; });
}

Preamble readPreamble(ArrayRef<uint32_t> Words) {
  using enum Op;
  Preamble Found;
  size_t &At = Found.Decorations = FirstInstruction;
  while (At < Words.size()) {
    ArrayRef<uint32_t> Inst = Words.slice(At, Words[At] >> spv::WordCountShift);
    auto Opcode = Op(Inst[0] & spv::OpCodeMask);
    if (Opcode == OpEntryPoint) {
      Found.Kernels[Inst[2]].Name = toText(Inst.drop_front(3));
      Found.Modes = At + Inst.size();
    } else if (Opcode == OpModuleProcessed) {
      Found.AsksForFastMath |=
          toText(Inst.drop_front()) == "-cl-fast-relaxed-math";
    } else if (Opcode == OpExecutionMode) {
      if (Inst.size() > 2 && Found.Kernels.contains(Inst[1]) &&
          spv::ExecutionMode(Inst[2]) == spv::ExecutionMode::SubgroupSize)
        Found.Kernels[Inst[1]].HasOwnSubGroupSize = true;
    } else if (!is_contained({OpCapability, OpExtension, OpExtInstImport,
                              OpMemoryModel, OpExecutionModeId, OpString,
                              OpSource, OpSourceContinued, OpSourceExtension,
                              OpName, OpMemberName},
                             Opcode)) {
      break;
    }
    At += Inst.size();
  }
  return Found;
}

/// Returns whether any kernel matched.
Expected<bool> applyOptions(const KernelOptions &Options, Preamble &Module) {
  Expected<GlobPattern> Pattern = GlobPattern::create(Options.Pattern);
  if (!Pattern)
    return addContext("the pattern '" + Options.Pattern + "'",
                      Pattern.takeError(), OL_ERRC_INVALID_VALUE);
  bool Any = false;
  for (TunedKernel &Kernel : make_second_range(Module.Kernels)) {
    if (!Pattern->match(Kernel.Name))
      continue;
    Any = true;
    if (Options.SubGroupSize && !Kernel.HasOwnSubGroupSize)
      Kernel.Options.SubGroupSize = Options.SubGroupSize;
    if (Options.RegisterFile != OLX_REGISTER_FILE_DEFAULT)
      Kernel.Options.RegisterFile = Options.RegisterFile;
  }
  return Any;
}

void emit(std::vector<uint32_t> &Into, Op Opcode, ArrayRef<uint32_t> Operands,
          StringRef Text = {}) {
  size_t TextWords = Text.empty() ? 0 : Text.size() / sizeof(uint32_t) + 1;
  Into.push_back((1 + Operands.size() + TextWords) << spv::WordCountShift |
                 uint32_t(Opcode));
  append_range(Into, Operands);
  Into.resize(Into.size() + TextWords);
  copy(Text, reinterpret_cast<char *>(Into.data() + Into.size() - TextWords));
}

} // namespace

Expected<TunedModule> tuneModule(StringRef SPIRV,
                                 ArrayRef<KernelOptions> Wished,
                                 ArrayRef<KernelOptions> Required,
                                 ArrayRef<uint32_t> SubGroupSizes) {
  std::vector<uint32_t> Words(SPIRV.size() / sizeof(uint32_t));
  std::memcpy(Words.data(), SPIRV.data(), SPIRV.size());
  Preamble Module = readPreamble(Words);
  for (const KernelOptions &Options : Wished)
    if (Error Err = applyOptions(Options, Module).takeError())
      return Err;
  for (const KernelOptions &Options : Required) {
    Expected<bool> Matched = applyOptions(Options, Module);
    if (!Matched)
      return Matched.takeError();
    if (!*Matched)
      return makeError(OL_ERRC_NOT_FOUND, "no kernel of the program matches '" +
                                              Options.Pattern + "'");
  }

  // By olx_register_file_t. An execution unit shares its registers among its
  // threads; 0 lets the compiler choose.
  static constexpr StringLiteral ThreadsPerUnit[] = {"", "8", "4", "0"};
  std::vector<uint32_t> Modes, Decorations;
  for (const auto &[Id, Kernel] : Module.Kernels) {
    if (uint32_t Size = Kernel.Options.SubGroupSize) {
      if (!is_contained(SubGroupSizes, Size))
        return makeError(
            OL_ERRC_UNSUPPORTED,
            "'" + Kernel.Name + "' cannot have sub-groups of " + Twine(Size) +
                "; the device has " +
                join(map_range(SubGroupSizes,
                               [](uint32_t N) { return utostr(N); }),
                     ", "));
      emit(Modes, Op::OpExecutionMode,
           {uint32_t(Id), uint32_t(spv::ExecutionMode::SubgroupSize), Size});
    }
    if (olx_register_file_t Mode = Kernel.Options.RegisterFile)
      emit(Decorations, Op::OpDecorate,
           {uint32_t(Id), uint32_t(spv::Decoration::UserSemantic)},
           ("num-thread-per-eu " + ThreadsPerUnit[Mode]).str());
  }
  bool AsksForFastMath = Module.AsksForFastMath;
  if (Modes.empty() && Decorations.empty())
    return TunedModule{{}, AsksForFastMath};

  std::vector<uint32_t> Capabilities;
  if (!Modes.empty())
    emit(Capabilities, Op::OpCapability,
         {uint32_t(spv::Capability::SubgroupDispatch)});
  for (auto [At, Added] : {std::pair(Module.Decorations, &Decorations),
                           {Module.Modes, &Modes},
                           {FirstInstruction, &Capabilities}})
    Words.insert(Words.begin() + At, Added->begin(), Added->end());
  return TunedModule{std::move(Words), AsksForFastMath};
}

} // namespace offload
