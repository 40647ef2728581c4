//===- DeviceText.cpp - Makes -E tell of the device's text too ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "DeviceText.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace offload::cc {
namespace {

/// What \p Words print, even if they fail: a file without device constructs may
/// not be valid for the device, and the compilation reports real errors.
Expected<std::string> capture(ArrayRef<StringRef> Words) {
  SmallString<128> Path;
  if (std::error_code Code = sys::fs::createTemporaryFile("device", "i", Path))
    return createFileError("a temporary file", Code);
  FileRemover Remove(Path);
  sys::ExecuteAndWait(Words[0], Words, std::nullopt, {"", Path.str(), ""});
  ErrorOr<std::unique_ptr<MemoryBuffer>> Text = MemoryBuffer::getFile(Path);
  if (!Text)
    return createFileError(Path, Text.getError());
  return (*Text)->getBuffer().str();
}

bool isCPUFlag(StringRef Flag) {
  return Flag.starts_with("-m") && Flag != "-mllvm";
}

/// The macros that -march and the like add, as flags. In a compilation the
/// front-end plugin gives them to the device's pass, but -E runs no plugin.
Expected<std::vector<std::string>> getCPUMacros(ArrayRef<StringRef> Command) {
  SmallVector<StringRef> Words = {Command[0], "-E", "-dM", "-xc", "/dev/null"};
  SmallVector<StringRef> Tuned = Words;
  copy_if(Command, std::back_inserter(Tuned), isCPUFlag);
  std::vector<std::string> Flags;
  if (Tuned == Words)
    return Flags;
  std::string Plain, All;
  if (Error Err = joinErrors(capture(Words).moveInto(Plain),
                             capture(Tuned).moveInto(All)))
    return Err;
  for (StringRef Line : split(All, '\n'))
    if (!StringRef(Plain).contains(Line) && Line.consume_front("#define "))
      Flags.push_back(
          ("-D" + Line.split(' ').first + "=" + Line.split(' ').second).str());
  return Flags;
}

std::string summarize(StringRef Text) {
  SetVector<StringRef> Files;
  std::string Code, Summary;
  for (StringRef Line : split(Text, '\n'))
    if (!Line.starts_with("# "))
      Code += (Line + "\n").str();
    else if (StringRef File = Line.slice(Line.find('"'), Line.rfind('"') + 1);
             !File.starts_with("\"<") && Files.insert(File))
      Summary +=
          ("# 1 " + File +
           (Line.ends_with(" 3") || Line.ends_with(" 3 4") ? " 3\n" : "\n"))
              .str();
  return Summary + "# 1 \"<device code " + utohexstr(xxh3_64bits(Code)) +
         ">\"\n";
}

} // namespace

Expected<int> preprocess(StringRef Clang, ArrayRef<std::string> Arguments,
                         StringRef Output) {
  SmallVector<StringRef> Words = {Clang};
  append_range(Words, Arguments);
  std::string Failure;
  int Status =
      sys::ExecuteAndWait(Clang, Words, std::nullopt, {}, 0, 0, &Failure);
  if (Status < 0)
    return createStringError(Clang + ": " + Failure);
  if (Status != 0)
    return Status;

  Expected<std::vector<std::string>> Macros = getCPUMacros(Words);
  if (!Macros)
    return Macros.takeError();
  // The device's target refuses most of those flags, where it is the only one.
  for (size_t Index = Words.size(); --Index;)
    if (isCPUFlag(Words[Index]) && !Words[Index - 1].starts_with("-X") &&
        Words[Index - 1] != "-mllvm")
      Words.erase(Words.begin() + Index);
  Words.insert(Words.begin() + 1, Macros->begin(), Macros->end());
  // Of flags that contradict each other, the last counts.
  Words.append({"--offload-device-only", "-o", "-", "-MD", "-MF", "/dev/null"});
  Expected<std::string> Text = capture(Words);
  if (!Text)
    return Text.takeError();
  // A cache that cannot see the device's text must not serve its code.
  if (Text->empty())
    *Text = utostr(sys::Process::GetRandomNumber());
  std::error_code Code;
  raw_fd_ostream Stream(Output, Code, sys::fs::OF_Append);
  if (Code)
    return createFileError(Output, Code);
  Stream << summarize(*Text);
  return 0;
}

} // namespace offload::cc
