//===- Options.cpp - Build options ----------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Options.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/StringSaver.h"

using namespace llvm;

namespace zep::compiler {
namespace {

// Intel's driver takes most options in several spellings. So the names in these
// tables lack the leading "-", and the prefixes "cl-", "ze-", "intel-" and
// "opt-".

struct FlagRow {
  StringLiteral Name;
  bool BuildOptions::*Flag;
};
constexpr FlagRow Flags[] = {
    {"take-global-address", &BuildOptions::ExportGlobals},
    {"library-compilation", &BuildOptions::ExportFunctions},
    {"greater-than-4GB-buffer-required", &BuildOptions::LargeBuffers},
    {"poison-unsupported-fp64-kernels", &BuildOptions::SpareKernels},
    {"denorms-are-zero", &BuildOptions::FlushDenormals},
    {"finite-math-only", &BuildOptions::FiniteMath},
    {"no-signed-zeros", &BuildOptions::NoSignedZeros},
    {"unsafe-math-optimizations", &BuildOptions::UnsafeMath},
    {"unsafe-math-optimizations", &BuildOptions::NoSignedZeros},
    {"unsafe-math-optimizations", &BuildOptions::FlushDenormals},
    {"fast-relaxed-math", &BuildOptions::FiniteMath},
    {"fast-relaxed-math", &BuildOptions::FlushDenormals},
    {"fast-relaxed-math", &BuildOptions::NoSignedZeros},
    {"fast-relaxed-math", &BuildOptions::UnsafeMath},
};

/// Options that have no effect here, and whose value is the next word.
constexpr StringLiteral IgnoredWithValue[] = {"igc_opts", "D", "I", "x", "s"};

constexpr StringLiteral Ignored[] = {"g",
                                     "w",
                                     "Werror",
                                     "mad-enable",
                                     "fp32-correctly-rounded-divide-sqrt",
                                     "kernel-arg-info",
                                     "strict-aliasing",
                                     "single-precision-constant",
                                     "uniform-work-group-size",
                                     "no-subgroup-ifp",
                                     "large-register-file",
                                     "128-GRF-per-thread",
                                     "256-GRF-per-thread",
                                     "enable-auto-large-GRF-mode",
                                     "has-buffer-offset-arg",
                                     "gline-tables-only"};

constexpr StringLiteral IgnoredPrefixes[] = {
    "std=", "spir-std=", "igc_opts=", "exp-register-file-size=", "D", "I"};

} // namespace

Expected<BuildOptions> parseBuildOptions(StringRef Text, std::string &Log) {
  BumpPtrAllocator Storage;
  StringSaver Saver(Storage);
  SmallVector<const char *> Words;
  cl::TokenizeGNUCommandLine(Text, Saver, Words);

  BuildOptions Options;
  for (size_t I = 0; I < Words.size(); ++I) {
    StringRef Word = Words[I], Name = Word;
    if (!Name.consume_front("-"))
      return createStringError("the build option '" + Word +
                               "' does not start with '-'");
    for (StringRef Prefix : {"cl-", "ze-", "intel-", "opt-"})
      Name.consume_front(Prefix);

    if (Name == "disable") {
      Options.OptLevel = 0;
    } else if (Name == "level" || Name.starts_with("level=") ||
               Name.starts_with("O")) {
      if (Name == "level")
        Name = ++I < Words.size() ? Words[I] : "";
      Name.consume_front("level=");
      Name.consume_front("O");
      unsigned Level = 0;
      if (Name.getAsInteger(10, Level) || Level > 3)
        return createStringError("the build option '" + Word +
                                 "' takes a level from 0 to 3");
      // Level Zero's highest level is 2, which stands for our highest.
      Options.OptLevel = Level == 2 ? 3 : Level;
    } else if (is_contained(IgnoredWithValue, Name)) {
      if (++I == Words.size())
        return createStringError("the build option '" + Word +
                                 "' needs a value");
    } else {
      bool Known = is_contained(Ignored, Name) ||
                   any_of(IgnoredPrefixes, [&](StringRef Prefix) {
                     return Name.starts_with(Prefix);
                   });
      for (const FlagRow &Row : Flags)
        if (Row.Name == Name)
          Known = Options.*Row.Flag = true;
      if (!Known)
        Log += ("warning: the build option '" + Word + "' is ignored\n").str();
    }
  }
  return Options;
}

} // namespace zep::compiler
