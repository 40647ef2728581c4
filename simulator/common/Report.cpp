//===- Report.cpp - What the simulator tells the user ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "common/Report.h"
#include "common/Settings.h"
#include "support/Libraries.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/Support/FormatVariadic.h"

#include <map>
#include <mutex>
#include <unistd.h>

using namespace llvm;

namespace offload::simulator {

namespace {
struct Records {
  struct Code {
    uint64_t End;
    std::string Name;
  };
  std::mutex Mutex;
  std::map<uint64_t, Code> CodeByAddress;
  std::map<std::pair<std::string, unsigned>, Counts> ByNameAndLanes;
};
} // namespace

/// Never destroyed, as the engines run while the process exits.
static Records &getRecords() {
  static Records &All = *new Records;
  return All;
}

void say(const Twine &Text) {
  // Not errs(), which is destroyed at exit while the engines still run.
  std::fprintf(stderr, "offload-simulator: %s\n", Text.str().c_str());
}

void stop(const Twine &Text) {
  say(Text);
  _exit(125);
}

void stopAtUnknown(const Twine &What) {
  stop("cannot simulate " + What + " (" + describeSetup() + ")");
}

std::string describeSetup() {
  static const std::string &Text = *new std::string(
      formatv("simulated {0}, Intel's driver {1}, compiler {2}", getPart().Name,
              findLibraryVersion("libze_intel_gpu.so.1").value_or("missing"),
              findLibraryVersion("libigc.so.2").value_or("missing")));
  return Text;
}

void nameKernel(uint64_t Address, uint64_t Size, StringRef Name) {
  Records &All = getRecords();
  std::lock_guard Lock(All.Mutex);
  // The driver reuses the addresses of destroyed modules.
  All.CodeByAddress.erase(All.CodeByAddress.lower_bound(Address),
                          All.CodeByAddress.lower_bound(Address + Size));
  All.CodeByAddress[Address] = {Address + Size, demangle(Name)};
}

std::string getKernelName(uint64_t Address) {
  Records &All = getRecords();
  std::lock_guard Lock(All.Mutex);
  auto After = All.CodeByAddress.upper_bound(Address);
  if (After == All.CodeByAddress.begin() ||
      Address >= std::prev(After)->second.End)
    return "(the driver's own)";
  return std::prev(After)->second.Name;
}

void countKernel(StringRef Name, unsigned Lanes, const Counts &Done) {
  Records &All = getRecords();
  std::lock_guard Lock(All.Mutex);
  Counts &Sum = All.ByNameAndLanes[{Name.str(), Lanes}];
  Sum.Launches += Done.Launches;
  Sum.Threads += Done.Threads;
  Sum.Instructions += Done.Instructions;
  Sum.Barriers += Done.Barriers;
}

void printSummary() {
  const char *Row = "\n  {0,8} {1,4} {2,10} {3,14} {4,10}  {5}";
  std::string Text = describeSetup();
  Text += formatv(Row, "Launches", "SIMD", "Threads", "Instructions",
                  "Barriers", "Kernel");
  Records &All = getRecords();
  std::lock_guard Lock(All.Mutex);
  for (auto &[Key, Sum] : All.ByNameAndLanes)
    Text += formatv(Row, Sum.Launches, Key.second, Sum.Threads,
                    Sum.Instructions, Sum.Barriers, Key.first);
  say(Text);
}

} // namespace offload::simulator
