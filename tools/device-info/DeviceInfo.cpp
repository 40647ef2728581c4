//===- DeviceInfo.cpp - llvm-offload-device-info --------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Report.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;
using namespace offload;

namespace {

cl::OptionCategory Category("Options");
cl::opt<bool> Verbose("verbose", cl::cat(Category),
                      cl::desc("Add each device's info tree and features"));
cl::opt<bool> AsJSON("json", cl::cat(Category),
                     cl::desc("Print everything as one JSON object"));

// In the order of olx_reason_kind_t.
constexpr const char *ReasonNames[] = {
    "no_library",   "missing_function", "no_driver", "no_device",
    "setup_failed", "disabled",         "fallback"};

std::string getAPIVersion() {
  return (Twine(OL_VERSION_MAJOR) + "." + Twine(OL_VERSION_MINOR) + "." +
          Twine(OL_VERSION_PATCH))
      .str();
}

void printTree(raw_ostream &OS, const DeviceReport &Device) {
  OS << "Info Tree:\n";
  for (const olx_info_node_t &Node : Device.Tree) {
    OS.indent(2 + 2 * Node.Depth) << Node.Key << ":";
    if (Node.Kind == OLX_INFO_VALUE_INTEGER)
      OS << " " << Node.Integer;
    else if (Node.Kind == OLX_INFO_VALUE_BOOLEAN)
      OS << (Node.Integer ? " Yes" : " No");
    else if (Node.Kind == OLX_INFO_VALUE_STRING)
      OS << " " << Node.String;
    OS << (*Node.Units ? " " : "") << Node.Units << "\n";
  }
  OS << "Features:\n";
  for (auto [Name, Supported] : Device.Features)
    OS << "  " << Name << (Supported ? ": Yes\n" : ": No\n");
}

void printText(raw_ostream &OS, const Report &All) {
  OS << "Liboffload Version: " << getAPIVersion() << "\n";
  OS << "Num Devices: " << All.Devices.size() << "\n";
  for (const DeviceReport &Device : All.Devices) {
    OS << "\n[" << Device.Title << "]\n";
    for (const Fact &Known : Device.Facts)
      if (Known.Label)
        OS << Known.Label << ": " << Known.Text << "\n";
    if (Verbose)
      printTree(OS, Device);
  }
  // On stderr, so that stdout stays what upstream's tool prints.
  OS.flush();
  for (const olx_reason_t &Reason : All.Reasons)
    errs() << "note: " << Reason.Text << "\n";
}

/// Takes the nodes of one depth, with their children, off \p Nodes.
void printNodes(json::OStream &JSON, ArrayRef<olx_info_node_t> &Nodes,
                uint32_t Depth) {
  while (!Nodes.empty() && Nodes.front().Depth == Depth)
    JSON.object([&] {
      const olx_info_node_t &Node = Nodes.consume_front();
      JSON.attribute("key", Node.Key);
      if (Node.Kind == OLX_INFO_VALUE_INTEGER)
        JSON.attribute("value", Node.Integer);
      else if (Node.Kind == OLX_INFO_VALUE_BOOLEAN)
        JSON.attribute("value", Node.Integer != 0);
      else if (Node.Kind == OLX_INFO_VALUE_STRING)
        JSON.attribute("value", toJSONText(Node.String));
      if (*Node.Units)
        JSON.attribute("units", Node.Units);
      if (!Nodes.empty() && Nodes.front().Depth > Depth)
        JSON.attributeArray("children",
                            [&] { printNodes(JSON, Nodes, Depth + 1); });
    });
}

void printDevice(json::OStream &JSON, const DeviceReport &Device) {
  for (const Fact &Known : Device.Facts)
    JSON.attribute(Known.JSONKey, Known.Value);
  JSON.attributeObject("features", [&] {
    for (auto [Name, Supported] : Device.Features)
      JSON.attribute(Name, Supported);
  });
  ArrayRef<olx_info_node_t> Nodes = Device.Tree;
  JSON.attributeArray("info_tree", [&] { printNodes(JSON, Nodes, 0); });
}

void printJSON(raw_ostream &OS, const Report &All) {
  json::OStream JSON(OS, /*IndentSize=*/2);
  JSON.object([&] {
    JSON.attribute("liboffload_version", getAPIVersion());
    JSON.attributeArray("devices", [&] {
      for (const DeviceReport &Device : All.Devices)
        JSON.object([&] { printDevice(JSON, Device); });
    });
    JSON.attributeArray("missing_device_reasons", [&] {
      for (const olx_reason_t &Reason : All.Reasons)
        JSON.object([&] {
          JSON.attribute("backend", getBackendName(Reason.Backend));
          JSON.attribute("kind", ReasonNames[Reason.Kind]);
          JSON.attribute("text", toJSONText(Reason.Text));
        });
    });
  });
  OS << "\n";
}

} // namespace

int main(int Argc, char **Argv) {
  cl::HideUnrelatedOptions(Category);
  cl::SetVersionPrinter([](raw_ostream &OS) {
    OS << "llvm-offload-device-info " OFFLOAD_VERSION "\n";
  });
  cl::ParseCommandLineOptions(
      Argc, Argv, "Lists the devices that programs can offload to.\n");

  ExitOnError Check("llvm-offload-device-info: ");
  Check(toError(olInit()));
  Report All = Check(Report::gather());
  (AsJSON ? printJSON : printText)(outs(), All);
  Check(toError(olShutDown()));
}
