//===- DeviceText.cpp - Adds the device's text to that of -E --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "DeviceText.h"

#include "CommandLine.h"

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

using Words = std::vector<std::string>;

/// Returns the exit status of \p Command.
Expected<int> run(ArrayRef<std::string> Command,
                  ArrayRef<std::optional<StringRef>> Redirects = {}) {
  Expected<Words> Short = fitCommand(Command);
  if (!Short)
    return Short.takeError();
  std::string Failure;
  bool CannotStart = false;
  int Status = sys::ExecuteAndWait(Command[0], to_vector_of<StringRef>(*Short),
                                   std::nullopt, Redirects, 0, 0, &Failure,
                                   &CannotStart);
  if (CannotStart || (Status < 0 && Redirects.empty()))
    return createStringError(Command[0] + ": " + Failure);
  return Status;
}

/// Returns what \p Command prints, even if it fails. A file without device
/// constructs may be invalid for the device, and the compilation itself reports
/// real errors.
Expected<std::string> capture(ArrayRef<std::string> Command) {
  SmallString<128> Path;
  if (std::error_code Code = sys::fs::createTemporaryFile("device", "i", Path))
    return createFileError("a temporary file", Code);
  FileRemover Remove(Path);
  if (Error Err = run(Command, {"", Path.str(), ""}).takeError())
    return Err;
  ErrorOr<std::unique_ptr<MemoryBuffer>> Text = MemoryBuffer::getFile(Path);
  if (!Text)
    return createFileError(Path, Text.getError());
  return (*Text)->getBuffer().str();
}

/// Separates the flags that choose the host's CPU, such as -march, from the
/// other words of \p Command. The value of a flag such as -Xclang is not one.
std::pair<Words, Words> splitOffCPUFlags(ArrayRef<std::string> Command) {
  Words CPU, Others;
  StringRef Previous;
  for (StringRef Word : Command) {
    bool IsValue = Previous.starts_with("-X") || Previous == "-mllvm";
    bool IsForCPU = Word.starts_with("-m") && Word != "-mllvm" && !IsValue;
    (IsForCPU ? CPU : Others).emplace_back(Word);
    Previous = Word;
  }
  return {CPU, Others};
}

/// Returns -D flags for the macros that \p CPUFlags add. In a compilation the
/// front-end plugin gives them to the device's pass, but -E runs no plugin.
Expected<Words> getCPUMacros(const std::string &Clang, const Words &CPUFlags) {
  Words Flags;
  if (CPUFlags.empty())
    return Flags;
  Words Untuned = {Clang, "-E", "-dM", "-xc", "/dev/null"}, Tuned = Untuned;
  append_range(Tuned, CPUFlags);
  std::string Plain, All;
  if (Error Err = joinErrors(capture(Untuned).moveInto(Plain),
                             capture(Tuned).moveInto(All)))
    return Err;
  for (StringRef Line : split(All, '\n'))
    if (!StringRef(Plain).contains(Line) && Line.consume_front("#define "))
      Flags.push_back(
          ("-D" + Line.split(' ').first + "=" + Line.split(' ').second).str());
  return Flags;
}

bool testsDevice(StringRef Path) {
  ErrorOr<std::unique_ptr<MemoryBuffer>> File = MemoryBuffer::getFile(Path);
  return File && (*File)->getBuffer().contains("__SPIR");
}

/// Returns a line marker for each file of the preprocessed \p Text, and one
/// with a hash of its code.
std::string summarize(StringRef Text) {
  SetVector<StringRef> Files;
  std::string Code, Summary;
  for (StringRef Line : split(Text, '\n')) {
    if (!Line.starts_with("# ")) {
      Code += (Line + "\n").str();
      continue;
    }
    StringRef File = Line.slice(Line.find('"'), Line.rfind('"') + 1);
    if (File.starts_with("\"<") || !Files.insert(File))
      continue;
    bool IsSystem = Line.ends_with(" 3") || Line.ends_with(" 3 4");
    Summary += ("# 1 " + File + (IsSystem ? " 3" : "")).str();
    if (StringRef Path = File.trim('"');
        !IsSystem && sys::fs::is_regular_file(Path) && testsDevice(Path))
      Summary += (DeviceDiffersMarker + Path + ">\"").str();
    Summary += '\n';
  }
  return Summary + "# 1 \"<device code " + utohexstr(xxh3_64bits(Code)) +
         ">\"\n";
}

} // namespace

Expected<int> preprocess(ArrayRef<std::string> Command, StringRef Output) {
  Expected<int> Status = run(Command);
  if (!Status || *Status != 0)
    return Status;

  // Without a host's pass beside it, the device's refuses the CPU's flags.
  auto [CPUFlags, ForDevice] = splitOffCPUFlags(Command);
  Expected<Words> Macros = getCPUMacros(Command[0], CPUFlags);
  if (!Macros)
    return Macros.takeError();
  ForDevice.insert(ForDevice.begin() + 1, Macros->begin(), Macros->end());
  // These come last, so that they override the command's own -o and -MF.
  ForDevice.insert(ForDevice.end(), {"--offload-device-only", "-o", "-", "-MD",
                                     "-MF", "/dev/null"});
  Expected<std::string> Text = capture(ForDevice);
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
