//===- HostMacros.cpp - The device's pass sees the host's CPU -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The device's pass has the macros of a plain x86-64, whatever -march says. A
// type that depends on a macro such as __AVX2__ then has two layouts. This mend
// gives the device's pass the host's macros, and the host's padding of _Atomic
// types.
//
//===----------------------------------------------------------------------===//

#include "ClangInternals.h"
#include "HostNotes.h"

#include "clang/Basic/MacroBuilder.h"
#include "clang/Lex/Preprocessor.h"

namespace offload::frontend {
namespace {

class HostMacros final : public Mend {
public:
  explicit HostMacros(CompilerInstance &Compiler) : Mend(Compiler) {
    const TargetInfo *Host = Compiler.getAuxTarget();
    if (!isForSPIRV() || !Host)
      return;
    setAtomicPadding(Compiler.getTarget(), Host->getMaxAtomicPromoteWidth());

    // The predefined text has the host's macros, then the device's, and then
    // the command line's.
    std::string Text = Compiler.getPreprocessor().getPredefines();
    std::string Assumed = getMacros(*Host);
    size_t At = Text.find(Assumed);
    if (At == std::string::npos) // Under -undef.
      return;
    for (const HostNote &Real : getHostNotes(Compiler, "macros"))
      Text.replace(At, Assumed.size(), Real.Key);
    // The device's types have the host's sizes, but these two macros do not.
    Text.insert(
        Text.find("# 1 \"<command line>\""),
        redefine("__BIGGEST_ALIGNMENT__", Host->getSuitableAlign()) +
            redefine("__SIZEOF_LONG_DOUBLE__", Host->getLongDoubleWidth()));
    Compiler.getPreprocessor().setPredefines(Text);
  }

  void editModule(llvm::Module &M) override {
    if (!OnDevice)
      addHostNote(M, "macros", getMacros(Compiler.getTarget()));
  }

private:
  std::string getMacros(const TargetInfo &Target) const {
    std::string Text;
    llvm::raw_string_ostream Stream(Text);
    MacroBuilder Builder(Stream);
    Target.getTargetDefines(Compiler.getLangOpts(), Builder);
    return Text;
  }

  static std::string redefine(StringRef Name, unsigned Bits) {
    return ("#undef " + Name + "\n#define " + Name + " " + Twine(Bits / 8) +
            "\n")
        .str();
  }
};

} // namespace

std::unique_ptr<Mend> createHostMacros(CompilerInstance &Compiler) {
  return std::make_unique<HostMacros>(Compiler);
}

} // namespace offload::frontend
