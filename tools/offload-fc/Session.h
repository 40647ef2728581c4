//===- Session.h - Runs the programs of one command -------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_TOOLS_OFFLOAD_FC_SESSION_H
#define OFFLOAD_TOOLS_OFFLOAD_FC_SESSION_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/Error.h"

#include <string>
#include <vector>

namespace offload::fc {

/// A program and its arguments.
using Words = std::vector<std::string>;

/// A program has failed, and has told the user why.
struct ProgramFailed : llvm::ErrorInfo<ProgramFailed> {
  explicit ProgramFailed(int Status) : Status(Status) {}
  void log(llvm::raw_ostream &OS) const override { OS << "status " << Status; }
  std::error_code convertToErrorCode() const override {
    return llvm::inconvertibleErrorCode();
  }

  static char ID;
  int Status;
};

/// How a program has ended.
struct Outcome {
  int Status = 0;
  /// What it wrote to its standard error.
  std::string Messages;

  /// Prints the messages. Returns ProgramFailed unless the status is 0.
  llvm::Error report() const;
};

/// Runs programs, and owns the folder for their temporary files. A signal that
/// would end this process takes effect only once that folder is gone, so only
/// one session may exist at a time.
class Session {
public:
  /// If \p Verbose, the session prints each command.
  static llvm::Expected<std::unique_ptr<Session>> create(bool Verbose);
  Session(const Session &) = delete;
  Session &operator=(const Session &) = delete;
  ~Session();

  llvm::StringRef getFolder() const { return Folder; }
  /// The path of the temporary file \p Name.
  std::string getPath(const llvm::Twine &Name) const {
    return (Folder + "/" + Name).str();
  }

  /// Runs \p Command with this process's own streams.
  llvm::Error run(const Words &Command);
  /// Runs \p Command, and keeps its messages from the user. It reads the file
  /// \p Input as its standard input, if that is given.
  llvm::Expected<Outcome> capture(const Words &Command,
                                  std::optional<llvm::StringRef> Input = {});

private:
  Session(llvm::StringRef Folder, bool Verbose);
  llvm::Expected<int>
  execute(const Words &Command,
          llvm::ArrayRef<std::optional<llvm::StringRef>> Redirects);

  llvm::SmallString<128> Folder;
  bool Verbose;
};

/// Prints \p Command to the standard error, as flang's driver does for -v.
void printCommand(const Words &Command);

llvm::Expected<std::string> readFile(llvm::StringRef Path);
llvm::Error writeFile(llvm::StringRef Path, llvm::StringRef Bytes);

} // namespace offload::fc

#endif
