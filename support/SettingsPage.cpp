//===- SettingsPage.cpp - Prints docs/reference/settings.md ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "support/Settings.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;
using namespace offload;
using namespace offload::setting;

namespace {

constexpr StringLiteral Preface =
    R"(<!-- Generated from support/include/support/Settings.def by utils/update-docs. -->
# Settings

Settings are environment variables. Letter case and surrounding spaces do not matter, and a
blank value counts as unset. A *switch* takes `1` or `0`, `true` or `false`, `on` or `off`, and
`yes` or `no`. A *size* takes the suffixes `K`, `M` and `G`, which may also be spelled like `MB`
or `MiB`, and are all powers of 1024.
)";

/// Stops the program unless the default of a setting is a value that it takes.
void checkDefault(const auto &Setting) {
  ExitOnError("a default in Settings.def: ")(Setting.read());
}

/// The column "Takes" for each kind of setting.
std::string describe(const Text &) { return "text"; }
std::string describe(const Presence &) { return "any value, even `0`"; }
std::string describe(const Custom &Setting) { return Setting.Syntax.str(); }

std::string describe(const Switch &Setting) {
  checkDefault(Setting);
  return "a switch";
}

std::string describe(const Choice &Setting) {
  checkDefault(Setting);
  return "`" + join(to_vector(split(Setting.Words, ", ")), "`, `") + "`";
}

std::string describe(const Number &Setting) {
  checkDefault(Setting);
  return "a whole number";
}

std::string describe(const Size &Setting) {
  checkDefault(Setting);
  std::string Takes = "a size";
  if (Setting.Max != Unlimited)
    Takes += " up to `" + env::formatSize(Setting.Max) + "`";
  if (Setting.Unit != 1)
    Takes += "; `1` means `" + env::formatSize(Setting.Unit) + "`";
  return Takes;
}

void printSection(StringRef Heading, StringRef Introduction) {
  outs() << "\n## " << Heading << "\n\n"
         << Introduction << "\n\n"
         << "| Setting | Takes | Default | Meaning |\n|---|---|---|---|\n";
}

void printRow(const auto &Setting, StringRef Help) {
  StringRef Quote = Setting.Default.empty() ? "" : "`";
  outs() << "| `" << Setting.Name << "` | " << describe(Setting) << " | "
         << Quote << Setting.Default << Quote << " | " << Help << " |\n";
}

} // namespace

int main() {
  // With no variable set, each setting reads its default.
  clearenv();
  outs() << Preface;
#define SECTION(Heading, Introduction) printSection(Heading, Introduction);
#define SETTING(Id, Name, Default, Help, ...) printRow(setting::Id, Help);
#include "support/Settings.def"
}
