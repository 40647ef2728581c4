//===- Main.cpp - offload-fc ----------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// flang's driver says which commands it would run. offload-fc runs them itself,
// but compiles for the device too, and leaves the link to offload-cc.
//
//===----------------------------------------------------------------------===//

#include "Compile.h"
#include "MPIModule.h"
#include "Request.h"

#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/raw_ostream.h"

#include <cstdlib>

using namespace llvm;
using namespace offload::fc;

namespace {

constexpr StringLiteral Help = R"(Usage: offload-fc [options] file...

Runs flang so that Fortran's OpenMP target regions offload to Level Zero. Use it
as FC. A file without device constructs is compiled as by flang itself.

  -fopenmp, -fiopenmp, -qopenmp
      Compile for the host and for SPIR-V.
  -fopenmp-targets=spirv64-intel, spir64 or spir64_gen
      The same.
  -fopenmp-version=<number>
      Follow this version of OpenMP. The default is 52.
  -fdo-concurrent-to-openmp=device, -fopenmp-target-do-concurrent
      With -fopenmp, also offload each `do concurrent`.
  --offload-arch=<GPU>,...   or   -Xopenmp-target-backend "-device <GPU>"
      When linking, also build native code with ocloc: pvc, dg2, ...
  -Xoffload-linker --save-spirv=<prefix>
      When linking, write the SPIR-V to <prefix>.0.spv.
  -v
      Show the commands as they run.
  --version
      Show flang's version, and then this program's.

All other options are flang's.

)";

/// Runs one of the driver's commands, other than the link.
Error runJob(Session &Run, const Request &Asked, const Words &Command) {
  if (Asked.DryRun) {
    printCommand(Command);
    return Error::success();
  }
  if (!Asked.Offloads)
    return Run.run(Command);
  if (std::optional<SourceJob> Job = SourceJob::match(Command))
    return compile(Run, Asked, *Job);
  Expected<Outcome> Result = Run.capture(Command);
  if (!Result)
    return Result.takeError();
  if (Asked.HasDefaultVersion)
    dropVersionWarning(Result->Messages);
  return Result->report();
}

/// Runs \p Jobs. Like flang's driver, it goes on after a failure with the jobs
/// that do not need the failed one's output. \p Made gets each job's input and
/// output.
Error runJobs(Session &Run, const Request &Asked, ArrayRef<Words> Jobs,
              StringMap<std::string> &Made) {
  Error Failures = Error::success();
  std::string Missing;
  for (const Words &Job : Jobs) {
    auto Flag = find(Job, "-o");
    std::string Output = Job.end() - Flag > 1 ? Flag[1] : "";
    Error Err = Job.back() == Missing ? make_error<ProgramFailed>(1)
                                      : runJob(Run, Asked, Job);
    if (Err)
      Missing = Output;
    else if (Output != Job.back())
      Made[Job.back()] = Output;
    Failures = joinErrors(std::move(Failures), std::move(Err));
  }
  return Failures;
}

Error build(const char *Program, SmallVectorImpl<const char *> &Given) {
  BumpPtrAllocator Storage;
  if (Error Err = cl::ExpansionContext(Storage, cl::TokenizeGNUCommandLine)
                      .expandResponseFiles(Given))
    return Err;
  Request Asked;
  if (Error Err = Request::read(Given).moveInto(Asked))
    return Err;
  Words Driver(1);
  if (Error Err = findFlang().moveInto(Driver[0]))
    return Err;
  append_range(Driver, Asked.ForFlang);

  std::unique_ptr<Session> Run;
  if (Error Err = Session::create(Asked.Verbose).moveInto(Run))
    return Err;
  if (!Asked.HasInputs)
    return Run->run(Driver);
  if (Error Err = addMPIModule(*Run, Driver))
    return Err;
  if (!Asked.Offloads && !Asked.Links)
    return Run->run(Driver);
  // The driver then names its temporary files in our folder.
  setenv("TMPDIR", Run->getFolder().str().c_str(), /*replace=*/1);
  std::vector<Words> Jobs;
  if (Error Err =
          askDriver(*Run, Driver, Asked.Verbose || Asked.DryRun).moveInto(Jobs))
    return Err;
  StringMap<std::string> Made;
  if (!Asked.Links || Jobs.empty())
    return runJobs(*Run, Asked, Jobs, Made);
  if (Error Err = runJobs(*Run, Asked, ArrayRef(Jobs).drop_back(), Made))
    return Err;

  static char Anchor;
  std::string Self = sys::fs::getMainExecutable(Program, &Anchor);
  Words Link = {(sys::path::parent_path(Self) + "/offload-cc").str()};
  append_range(Link, Asked.getLinkArguments(Made));
  append_range(Link, findRuntimeLibraries(Jobs.back()));
  if (!Asked.DryRun)
    return Run->run(Link);
  printCommand(Link);
  return Error::success();
}

} // namespace

int main(int Count, char **Arguments) {
  SmallVector<const char *> Given(Arguments + 1, Arguments + Count);
  StringRef Only = Given.size() == 1 ? Given[0] : "";
  if (Only == "--help" || Only == "-h") {
    // Meson knows flang by its help, which follows ours.
    (outs() << Help).flush();
    if (!expectedToOptional(findFlang()))
      return 0;
    Given[0] = "--help";
  }
  int Status = 0;
  handleAllErrors(
      build(Arguments[0], Given),
      [&](const ProgramFailed &Failure) { Status = Failure.Status; },
      [&](const ErrorInfoBase &Failure) {
        errs() << "offload-fc: error: " << Failure.message() << '\n';
        Status = 1;
      });
  // Build systems take the first version that they see, which must be flang's.
  if (Only == "--version")
    outs() << "offload-fc " OFFLOAD_VERSION "\n";
  return Status;
}
