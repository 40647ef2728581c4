//===- IRDumper.cpp - Writes the IR between passes to files ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "IRDumper.h"

#include "support/Settings.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Process.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace offload::passes {
namespace {

/// Shortens \p Text to a few words that are safe in a file's name.
std::string toFileName(StringRef Text) {
  std::string Name;
  for (char C : Text.take_front(48))
    if (isAlnum(C) || C == '_')
      Name += C;
    else if (!Name.empty() && Name.back() != '-')
      Name += '-';
  return StringRef(Name).rtrim('-').str();
}

Error makeDumpError(const Twine &Reason) {
  return createStringError("cannot write the IR to " +
                           Twine(setting::DumpIR.Name) + "='" +
                           setting::DumpIR.text() + "': " + Reason);
}

} // namespace

IRDumper::IRDumper(StringRef Job, const TargetMachine *Target)
    : Job(toFileName(Job)), Target(Target) {}

bool IRDumper::isEnabled() { return !setting::DumpIR.text().empty(); }

Error IRDumper::createFolder() {
  SmallString<128> Root(setting::DumpIR.text()), Unique;
  std::error_code Code = sys::fs::make_absolute(Root);
  if (!Code)
    Code = sys::fs::create_directories(Root);
  if (Code)
    return makeDumpError(Code.message());
  // createUniqueDirectory would also replace each '%' in the user's path.
  do {
    sys::fs::createUniquePath("%%%%%%", Unique, /*MakeAbsolute=*/false);
    Folder = formatv("{0}/{1}-{2}-{3}", Root, Job, sys::Process::getProcessId(),
                     Unique);
    Code = sys::fs::create_directory(Folder, /*IgnoreExisting=*/false);
  } while (Code == std::errc::file_exists);
  return Code ? makeDumpError(Code.message()) : Error::success();
}

Error IRDumper::dump(const Module &M, StringRef Step,
                     ArrayRef<StringRef> Remaining) {
  if (!isEnabled())
    return Error::success();
  std::string Text;
  raw_string_ostream(Text) << M;
  if (Text == LastText)
    return Error::success();
  LastText = std::move(Text);
  if (Folder.empty())
    if (Error Err = createFolder())
      return Err;

  std::string Name = formatv("{0:d3}-{1}.ll", NumDumps++, toFileName(Step));
  std::error_code Code;
  raw_fd_ostream OS(Folder + "/" + Name, Code);
  if (Code)
    return makeDumpError(Code.message());
  OS << "; Go on with: offload-opt -S " << Name;
  if (Target)
    OS << " -mcpu=" << Target->getTargetCPU()
       << " -mattr=" << Target->getTargetFeatureString();
  OS << " -passes='" << join(Remaining, ",") << "'\n" << LastText;
  OS.close();
  Code = OS.error();
  OS.clear_error();
  return Code ? makeDumpError(Code.message()) : Error::success();
}

} // namespace offload::passes
