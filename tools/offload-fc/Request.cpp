//===- Request.cpp - What a command line asks for -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Request.h"
#include "Flang.h"
#include "Translation.h"

#include "clang/Options/Options.h"
#include "llvm/Option/ArgList.h"

using namespace llvm;
using namespace clang::options;

namespace offload::fc {
namespace {

/// Flags of ifx that concern OpenMP and not C, and flang's names for them.
constexpr std::pair<StringLiteral, StringLiteral> IntelFlags[] = {
    {"-fopenmp-target-do-concurrent", "-fdo-concurrent-to-openmp=device"},
    {"-fno-openmp-target-do-concurrent", "-fdo-concurrent-to-openmp=none"},
    {"-qopenmp-simd", "-fopenmp-simd"},
    {"-fiopenmp-simd", "-fopenmp-simd"},
    {"-qno-openmp-simd", "-fno-openmp-simd"},
    {"-fno-iopenmp-simd", "-fno-openmp-simd"}};

StringRef spellForFlang(StringRef Flag) {
  for (auto [Intel, Flang] : IntelFlags)
    if (Flag == Intel)
      return Flang;
  return Flag;
}

} // namespace

Expected<Request> Request::read(ArrayRef<const char *> Arguments) {
  Request Asked;
  SmallVector<const char *> OpenMP;
  while (!Arguments.empty()) {
    auto [Count, IsOpenMP] = cc::classifyFlag(Arguments);
    if (StringRef Name = Arguments[0];
        Name.consume_front("-foffload-skip-mend="))
      Asked.SkippedMends.emplace_back(Name);
    else if (IsOpenMP)
      append_range(OpenMP, Arguments.take_front(Count));
    else
      for (const char *Word : Arguments.take_front(Count))
        Asked.ForFlang.emplace_back(spellForFlang(Word));
    Arguments = Arguments.drop_front(Count);
  }
  Asked.OpenMPFlags.assign(OpenMP.begin(), OpenMP.end());
  if (Error Err = cc::asksForSPIRVAlone(OpenMP).moveInto(Asked.Offloads))
    return Err;

  opt::InputArgList Flags = parseFlags(Asked.ForFlang, FlangOption);
  Asked.HasInputs = Flags.hasArg(OPT_INPUT, OPT_l, OPT_Wl_COMMA);
  Asked.Links =
      Asked.HasInputs && !Flags.hasArg(OPT_c, OPT_S, OPT_E, OPT_fsyntax_only);
  Asked.Verbose = Flags.hasArg(OPT_v);
  Asked.DryRun = Flags.hasArg(OPT__HASH_HASH_HASH);
  Asked.HasDefaultVersion =
      Asked.Offloads && !Flags.hasArg(OPT_fopenmp_version_EQ);
  if (Asked.HasDefaultVersion)
    Asked.ForFlang.emplace(Asked.ForFlang.begin(), DefaultVersionFlag);
  if (Asked.Offloads)
    Asked.ForFlang.emplace(Asked.ForFlang.begin(), "-fopenmp");
  return Asked;
}

Words Request::getLinkArguments(const StringMap<std::string> &Made) const {
  // flang's driver has warned of the flags that have no use.
  Words Result = {"-Qunused-arguments"};
  append_range(Result, OpenMPFlags);
  opt::InputArgList Flags = parseFlags(ForFlang, FlangOption);
  for (const opt::Arg *Flag : Flags) {
    const opt::Option &Kind = Flag->getOption();
    if (Kind.matches(OPT_INPUT)) {
      StringRef File = Flag->getValue();
      while (Made.contains(File))
        File = Made.at(File);
      Result.emplace_back(File);
    } else if (Kind.hasVisibilityFlag(ClangOption) && !Kind.matches(OPT_x) &&
               !Kind.matches(OPT_gfortran_Group) &&
               !Kind.matches(OPT_fopenmp)) {
      append_range(Result, spell(*Flag, Flags));
    }
  }
  return Result;
}

} // namespace offload::fc
