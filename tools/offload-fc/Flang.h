//===- Flang.h - flang's commands -------------------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// All that offload-fc knows of flang's flags and messages is here, and so is
// all that may differ in another release of flang.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_TOOLS_OFFLOAD_FC_FLANG_H
#define OFFLOAD_TOOLS_OFFLOAD_FC_FLANG_H

#include "Session.h"

#include "llvm/Option/ArgList.h"

namespace offload::fc {

/// flang's own default is OpenMP 3.1, which has no target regions.
constexpr llvm::StringLiteral DefaultVersionFlag = "-fopenmp-version=52";

/// Removes flang's warning about DefaultVersionFlag from \p Messages.
void dropVersionWarning(std::string &Messages);

/// The path of flang. The error says what to install.
llvm::Expected<std::string> findFlang();

/// Parses \p Arguments with those of clang's options that have \p Visibility.
/// The result points into \p Arguments.
llvm::opt::InputArgList parseFlags(llvm::ArrayRef<std::string> Arguments,
                                   unsigned Visibility);

/// The words of \p Flag, which is one of \p All, as they were written.
Words spell(const llvm::opt::Arg &Flag, const llvm::opt::InputArgList &All);

/// Returns the commands that flang's driver would run for \p Command, and
/// prints its diagnostics. Their temporary files are in the folder of \p Run.
llvm::Expected<std::vector<Words>> askDriver(Session &Run, Words Command,
                                             bool Verbose);

/// The arguments of the linker's \p Command that give it Fortran's runtime.
Words findRuntimeLibraries(const Words &Command);

/// Whether a front end has failed because a region uses a value from outside.
bool usesValueFromOutside(const Outcome &FrontEnd);
/// Has \p FrontEnd print its HLFIR before its passes for OpenMP.
Words getEarlyDump(Words FrontEnd);
/// The HLFIR in the messages of that command.
llvm::StringRef findEarlyDump(const Outcome &Dump);
/// Runs those passes of \p FrontEnd on the HLFIR in the file \p Input.
Words getOpenMPPasses(const Words &FrontEnd, llvm::StringRef Input,
                      llvm::StringRef Output);

/// Whether \p HLFIR has something for a device. A string in the program can
/// cause a false yes.
bool needsDevice(llvm::StringRef HLFIR);

/// Has the device's \p HLFIR name the GPU for which flang goes on with it.
void setDeviceTarget(std::string &HLFIR);

/// A command with which flang's driver would compile one Fortran file for the
/// host, and the commands that take its place if the file has device code.
/// HLFIR is flang's own intermediate form, here as text.
class SourceJob {
public:
  enum class Side { Host, Device };

  /// Returns nothing unless \p Command generates code from Fortran, or checks
  /// it and writes its module files.
  static std::optional<SourceJob> match(const Words &Command);

  const Words &getCommand() const { return Command; }
  /// The source file, which is "-" for the standard input.
  llvm::StringRef getSource() const { return Command.back(); }

  /// Whether the user has asked for any.
  bool hasDebugInformation() const;

  bool onlyChecksSyntax() const;

  /// Where the command writes module files.
  std::string getModuleFolder() const;
  /// Where it looks for them, in order.
  Words getModulePath() const;
  std::string getModuleSuffix() const;

  /// Compiles the source to the host's HLFIR, and writes its module files to
  /// \p ModuleFolder.
  Words getHostFrontEnd(llvm::StringRef ModuleFolder,
                        llvm::StringRef Output) const;
  /// The ways to compile the source to the device's HLFIR, of which the first
  /// that works serves. They write their module files to \p ModuleFolder.
  std::vector<Words> getDeviceFrontEnds(llvm::StringRef HostIR,
                                        llvm::StringRef ModuleFolder,
                                        llvm::StringRef Output) const;
  /// Lowers HLFIR to bitcode, on which no pass of LLVM runs.
  Words getLowering(Side For, llvm::StringRef Input,
                    llvm::StringRef Output) const;
  /// Optimises the host's bitcode, and writes the file that the user asked for.
  Words getBackEnd(llvm::StringRef Input) const;

private:
  explicit SourceJob(Words Command) : Command(std::move(Command)) {}

  llvm::opt::InputArgList parse() const;
  /// The command without its input, and without the options \p Dropped.
  Words without(llvm::ArrayRef<unsigned> Dropped) const;
  /// The flags that both steps to the bitcode of a side share.
  Words getFlags(Side For) const;
  /// Compiles the source to HLFIR. \p More are further flags.
  Words getFrontEnd(Side For, llvm::StringRef ModuleFolder,
                    llvm::StringRef Output,
                    llvm::ArrayRef<llvm::StringRef> More = {}) const;

  Words Command;
};

} // namespace offload::fc

#endif
