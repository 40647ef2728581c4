//===- Main.cpp - offload-run ---------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Run.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"

#include <getopt.h>
#include <unistd.h>

using namespace llvm;
using namespace offload;
using namespace offload::run;

namespace {

constexpr StringLiteral Help =
    R"(Usage: offload-run [options] [--] program [argument...]

Runs an unchanged ol*, OpenMP or SYCL program on this runtime.

  --summary        At exit, print kernel times, copies, builds, pool hits and
                   leaks on stderr.
  --trace FILE     Write a timeline for ui.perfetto.dev. In a parallel job, rank
                   3 writes t.json as t.rank3.json.
  --device LIST    Show the program only these devices: numbers such as 0,2,
                   tiles such as 1.0, or gpu, cpu or host.
  --driver NAME    auto: the bundled driver if no other offers a GPU. system:
                   never that. bundled: only that. cpu, cuda: its back end.
  --strict         Use the bundled driver, and have it refuse what real drivers
                   punish.
  --simulate PART  Run on Intel's own driver, over a simulated GPU: b580,
                   lunar-lake, max1550 or a770. --summary then also counts each
                   kernel's instructions and barriers.
  --bind           Under mpirun or srun, give each rank of a node its own tile
                   or device, in turn; with --device, one of those.
  --preload        Put this runtime in LD_PRELOAD, for a library or a child that
                   names another's folder in a DT_RPATH.
  --help, --version

The exit status is the program's; 125 if an option is refused, 126 if the
program cannot be run, and 127 if it is not found.
)";

/// The exit statuses are those of env(1) and timeout(1).
enum Status { Refused = 125, NotRunnable = 126, NotFound = 127 };

struct Options {
  bool Summary = false, Strict = false, Bind = false, Preload = false;
  StringRef Trace, Device, Driver, Simulate;
  char **Command = nullptr;
};

/// Exits for --help and --version, and if getopt has refused an option.
Expected<Options> parse(int Count, char **Words) {
  static constexpr option Known[] = {
      {"summary", no_argument, nullptr, 's'},
      {"trace", required_argument, nullptr, 't'},
      {"device", required_argument, nullptr, 'd'},
      {"driver", required_argument, nullptr, 'D'},
      {"strict", no_argument, nullptr, 'S'},
      {"simulate", required_argument, nullptr, 'm'},
      {"bind", no_argument, nullptr, 'b'},
      {"preload", no_argument, nullptr, 'p'},
      {"help", no_argument, nullptr, 'h'},
      {"version", no_argument, nullptr, 'v'},
      {}};
  Options Given;
  // The "+" makes getopt stop at the program's name.
  for (int Key, Index = 0;
       (Key = getopt_long(Count, Words, "+h", Known, &Index)) != -1;) {
    StringRef Value = optarg;
    if (optarg && (Value.trim().empty() || Value.starts_with("--")))
      return createStringError("--" + Twine(Known[Index].name) +
                               " needs a value");
    switch (Key) {
    case 's':
      Given.Summary = true;
      break;
    case 't':
      Given.Trace = Value.trim();
      break;
    case 'd':
      Given.Device = Value;
      break;
    case 'D':
      Given.Driver = Value.trim();
      break;
    case 'S':
      Given.Strict = true;
      break;
    case 'm':
      Given.Simulate = Value.trim();
      break;
    case 'b':
      Given.Bind = true;
      break;
    case 'p':
      Given.Preload = true;
      break;
    case 'h':
    case 'v':
      outs() << (Key == 'h' ? Help : "offload-run " OFFLOAD_VERSION "\n");
      std::exit(0);
    default:
      errs() << "See offload-run --help.\n";
      std::exit(Refused);
    }
  }
  Given.Command = Words + optind;
  if (!*Given.Command || !**Given.Command)
    return createStringError("no program is named; see offload-run --help");
  return Given;
}

Error useDriver(StringRef Given, bool Strict) {
  static constexpr StringRef Choices[] = {"auto", "system", "bundled", "cpu",
                                          "cuda"};
  std::string Name = Given.empty() ? "bundled" : Given.lower();
  if (!is_contained(Choices, Name))
    return createStringError("--driver '" + Given +
                             "' is not valid; expected one of " +
                             join(ArrayRef(Choices), ", "));
  bool IsBackend = Name == "cpu" || Name == "cuda";
  if (Strict && !IsBackend && Name != "bundled")
    return createStringError("--strict is a mode of the bundled driver; "
                             "expected --driver bundled, cpu or cuda");
  setting::Driver.set(IsBackend ? "bundled" : Name);
  if (IsBackend)
    setting::Backend.set(Name);
  if (Strict)
    setting::Strict.set("1");
  return Error::success();
}

[[noreturn]] void exitUnrun(StringRef Program, std::error_code Code) {
  errs() << "offload-run: cannot run '" << Program << "': " << Code.message()
         << "\n";
  std::exit(Code == std::errc::no_such_file_or_directory ? NotFound
                                                         : NotRunnable);
}

Error prepare(const Options &Given, char **Words) {
  static char Anchor;
  std::string Tool = sys::fs::getMainExecutable(Words[0], &Anchor);
  std::string Libraries =
      (sys::path::parent_path(sys::path::parent_path(Tool)) + "/lib").str();

  if (!Given.Simulate.empty()) {
    if (Given.Strict || !Given.Driver.empty())
      return createStringError("--simulate uses Intel's driver, so it goes "
                               "with neither --driver nor --strict");
    Expected<bool> IsNew =
        useSimulator(Libraries, *Given.Command, Given.Simulate);
    if (!IsNew)
      return IsNew.takeError();
    // The steps below must see the simulated devices.
    if (*IsNew && execv(Tool.c_str(), Words))
      exitUnrun(Tool, errnoAsErrorCode());
  }

  std::optional<Rank> Own;
  if (Given.Bind || !Given.Trace.empty())
    if (Error Err = Rank::find().moveInto(Own))
      return Err;
  if (Given.Bind && !Own)
    return createStringError("--bind needs mpirun or srun, but none of " +
                             Rank::listVariables() + " is set");

  if (Given.Strict || !Given.Driver.empty())
    if (Error Err = useDriver(Given.Driver, Given.Strict))
      return Err;
  if (Given.Bind || !Given.Device.empty() || !Given.Driver.empty())
    if (Error Err = useDevices(Given.Device, Given.Bind ? &*Own : nullptr))
      return Err;

  if (Error Err = useLibraries(Libraries, *Given.Command, Given.Preload))
    return Err;

  if (Given.Summary)
    setting::Summary.set("1");
  if (Given.Summary && setting::SimulatedPart.isSet())
    setting::SimulatorSummary.set("1");
  if (Given.Trace.empty())
    return Error::success();
  // A mistyped program must not cost the last trace.
  ErrorOr<std::string> Program = sys::findProgramByName(*Given.Command);
  if (!Program || access(Program->c_str(), X_OK))
    exitUnrun(*Given.Command,
              Program ? errnoAsErrorCode() : Program.getError());
  bool ByRank = Own && (Given.Bind || Own->HasPeers);
  return useTraceFile(Given.Trace, ByRank ? &*Own : nullptr);
}

} // namespace

int main(int Count, char **Words) {
  ExitOnError Check("offload-run: ", Refused);
  Options Given = Check(parse(Count, Words));
  Check(prepare(Given, Words));

  execvp(*Given.Command, Given.Command);
  exitUnrun(*Given.Command, errnoAsErrorCode());
}
