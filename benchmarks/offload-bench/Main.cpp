//===- Main.cpp - offload-bench -------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Rows.h"
#include "Worker.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

#include <cmath>

using namespace llvm;
using namespace benchmark;

namespace {

cl::OptionCategory Category("Options");
cl::list<std::string> Selection(cl::Positional, cl::cat(Category),
                                cl::desc("[ROW...]"));
cl::opt<unsigned> DeviceNumber(
    "device", cl::cat(Category), cl::value_desc("N"),
    cl::desc("The device, counting from 0 in llvm-offload-device-info's list; "
             "the first Level Zero one by default"));
cl::opt<bool> AsJSON("json", cl::cat(Category),
                     cl::desc("Print one JSON object, with every sample"));
cl::opt<bool> List("list", cl::cat(Category),
                   cl::desc("Name the rows, and measure nothing"));
cl::opt<bool> Quick("quick", cl::cat(Category),
                    cl::desc("Check the results at sizes too small to time"));
cl::opt<unsigned> Rounds("rounds", cl::cat(Category), cl::value_desc("N"),
                         cl::desc("How often each side runs (3)"), cl::init(3));
cl::opt<std::string> UpstreamFolder(
    "upstream", cl::cat(Category), cl::value_desc("FOLDER"),
    cl::desc("Where LLVM's own liboffload is (" UPSTREAM_DIR ")"),
    cl::init(UPSTREAM_DIR));
cl::opt<std::string>
    OpenCL("opencl", cl::cat(Category), cl::value_desc("LIBRARY"),
           cl::desc("An OpenCL loader that finds PoCL (libOpenCL.so.1)"),
           cl::init("libOpenCL.so.1"));
cl::opt<bool> AsWorker("worker", cl::ReallyHidden);

/// With three significant digits at least, and no exponent.
std::string spell(double Value) {
  int Digits = Value >= 100 || Value == std::floor(Value) ? 0
               : Value >= 10                              ? 1
               : Value >= 1                               ? 2
                                                          : 3;
  std::string Text;
  raw_string_ostream(Text) << format("%.*f", Digits, Value);
  return Text;
}

std::string spell(const Series &Side) {
  if (Side.Samples.empty())
    return "-";
  auto [Least, Greatest] = std::ranges::minmax(Side.Samples);
  if (Side.Samples.size() == 1)
    return spell(Least);
  return formatv("{0} ({1}-{2})", spell(Side.median()), spell(Least),
                 spell(Greatest));
}

std::string spell(const Target &Goal) {
  if (Goal.Kind == Target::Ceiling)
    return spell(Goal.Limit) + " at most";
  return Goal.Kind == Target::Excess ? "+" + spell(Goal.Limit) + " at most"
                                     : spell(Goal.Limit) + " x";
}

void printTable(StringRef Device, ArrayRef<Row> Rows) {
  std::vector<std::array<std::string, 7>> Lines{
      {"Row", "Unit", "Ours", "Peer", "Against", "Speedup", "Target"}};
  MapVector<StringRef, SmallVector<StringRef>> Absences;
  for (const Row &R : Rows) {
    std::optional<double> Speedup = R.speedup();
    std::optional<bool> Holds = R.holds();
    Lines.push_back(
        {R.Name, R.Unit, spell(R.Ours), spell(R.Peer),
         R.Peer.Samples.empty() ? "" : R.Peer.Name,
         Speedup ? spell(*Speedup) + " x" : "",
         Holds ? spell(R.Goal) + (*Holds ? ": holds" : ": MISSED") : ""});
    const Series &Lacking = R.Ours.Samples.empty() ? R.Ours : R.Peer;
    if (!Lacking.Absence.empty())
      Absences[Lacking.Absence].push_back(R.Name);
  }

  std::array<size_t, 7> Widths{};
  for (const auto &Line : Lines)
    for (auto [Width, Cell] : zip(Widths, Line))
      Width = std::max(Width, Cell.size() + 2);
  outs() << "Device: " << Device << "\nMedian (least-greatest)\n\n";
  for (const auto &Line : Lines) {
    std::string Text;
    for (auto [Width, Cell] : zip(Widths, Line))
      raw_string_ostream(Text) << left_justify(Cell, Width);
    outs() << StringRef(Text).rtrim() << "\n";
  }
  for (const auto &[Why, Names] : Absences)
    outs() << "\nNo figure for " << Names[0]
           << (Names.size() > 1 ? " and " + utostr(Names.size() - 1) + " more"
                                : "")
           << ": " << Why;
  outs() << "\nAll results are correct\n";
}

std::string asText(StringRef Text) {
  return json::isUTF8(Text) ? Text.str() : json::fixUTF8(Text);
}

void printSide(json::OStream &JSON, const Series &Side) {
  if (!Side.Name.empty())
    JSON.attribute("name", asText(Side.Name));
  if (Side.Samples.empty()) {
    if (!Side.Absence.empty())
      JSON.attribute("missing_reason", asText(Side.Absence));
    return;
  }
  JSON.attribute("median", Side.median());
  JSON.attribute("least", std::ranges::min(Side.Samples));
  JSON.attribute("greatest", std::ranges::max(Side.Samples));
  JSON.attribute("samples", json::Array(Side.Samples));
}

void printRow(json::OStream &JSON, const Row &R) {
  JSON.attribute("name", R.Name);
  JSON.attribute("title", R.Title);
  JSON.attribute("unit", R.Unit);
  if (R.Bytes)
    JSON.attribute("bytes", R.Bytes);
  JSON.attributeObject("ours", [&] { printSide(JSON, R.Ours); });
  JSON.attributeObject("peer", [&] { printSide(JSON, R.Peer); });
  JSON.attribute("speedup", R.speedup());
  if (R.Goal.Kind)
    JSON.attributeObject("target", [&] {
      JSON.attribute(R.Goal.Kind == Target::Excess    ? "greatest_excess"
                     : R.Goal.Kind == Target::Ceiling ? "greatest"
                                                      : "least_speedup",
                     R.Goal.Limit);
      JSON.attribute("holds", R.holds());
    });
}

void printJSON(StringRef Device, ArrayRef<Row> Rows) {
  json::OStream JSON(outs(), /*IndentSize=*/2);
  JSON.object([&] {
    JSON.attribute("version", 1);
    JSON.attribute("device", asText(Device));
    JSON.attributeArray("rows", [&] {
      for (const Row &R : Rows)
        JSON.object([&] { printRow(JSON, R); });
    });
  });
  outs() << "\n";
}

/// "copy" and "copy_pinned_in" name groups; "alloc_64" names only itself.
bool isNamedBy(const Row &R, StringRef Word) {
  StringRef Name = R.Name;
  return Name.consume_front_insensitive(Word) &&
         (Name.empty() || Name.starts_with("_"));
}

int refuse(const Twine &Why) {
  errs() << "offload-bench: " << Why << "\n";
  return EXIT_FAILURE;
}

} // namespace

int main(int Argc, char **Argv) {
  cl::HideUnrelatedOptions(Category);
  cl::SetVersionPrinter(
      [](raw_ostream &OS) { OS << "offload-bench " OFFLOAD_VERSION "\n"; });
  cl::ParseCommandLineOptions(
      Argc, Argv,
      "Measures liboffload beside a peer, in the same run.\n\n"
      "  A ROW is a row's name or its first words, such as 'launch' or "
      "'copy_pinned';\n  without any, all rows run. A missed target does not "
      "change the exit status;\n  a wrong result does.\n");
  if (AsWorker && !Selection.empty()) {
    work(Selection, DeviceNumber, Quick);
    return EXIT_SUCCESS;
  }

  std::vector<Row> Rows = listRows(Quick);
  for (const std::string &Word : Selection)
    if (none_of(Rows, [&](const Row &R) { return isNamedBy(R, Word); }))
      return refuse("there is no row '" + Word + "'; --list names them");
  erase_if(Rows, [](const Row &R) {
    return !Selection.empty() && none_of(Selection, [&](StringRef Word) {
      return isNamedBy(R, Word);
    });
  });
  if (List) {
    for (const Row &R : Rows)
      outs() << formatv("{0,-30} {1} ({2})\n", R.Name, R.Title, R.Unit);
    return EXIT_SUCCESS;
  }
  if (!Rounds)
    return refuse("--rounds must be at least 1");

  Options Chosen{.Upstream = UpstreamFolder,
                 .OpenCL = OpenCL,
                 .Rounds = Quick ? 1U : Rounds,
                 .Quick = Quick};
  if (DeviceNumber.getNumOccurrences())
    Chosen.Device = DeviceNumber;
  std::string Device = measure(Rows, Chosen);
  (AsJSON ? printJSON : printTable)(Device, Rows);
}
