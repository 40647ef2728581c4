//===- DeviceInfo.cpp - llvm-offload-device-info --------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Doctor.h"
#include "support/Settings.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;
using namespace offload;

namespace {

cl::OptionCategory Category("Options");
cl::opt<bool> Verbose(
    "verbose", cl::cat(Category),
    cl::desc(
        "Add each device's info tree, features, free memory and sub-devices"));
cl::opt<bool> Doctor("doctor", cl::cat(Category),
                     cl::desc("Say why a GPU is missing, and run a kernel on "
                              "each device; exit with 1 on a fault"));
cl::opt<bool> AsJSON("json", cl::cat(Category),
                     cl::desc("Print everything as one JSON object"));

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
  if (Device.FreeMemory)
    OS << "Free Mem Size: " << *Device.FreeMemory << " B\n";
  for (auto [Index, Tile] : enumerate(Device.SubDevices)) {
    OS << "\n[" << Tile.Title << ", sub-device " << Index << "]\n";
    printTree(OS, Tile);
  }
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
  if (Device.FreeMemory)
    JSON.attribute("free_mem_size", *Device.FreeMemory);
  JSON.attributeArray("sub_devices", [&] {
    for (const DeviceReport &Tile : Device.SubDevices)
      JSON.object([&] { printDevice(JSON, Tile); });
  });
}

void printJSON(raw_ostream &OS, const Report &All) {
  json::OStream JSON(OS, /*IndentSize=*/2);
  JSON.object([&] {
    JSON.attribute("liboffload_version", getAPIVersion());
    JSON.attributeArray("devices", [&] {
      for (const DeviceReport &Device : All.Devices)
        JSON.object([&] { printDevice(JSON, Device); });
    });
    printReasons(JSON, All.Reasons);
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
  // The doctor must see the driver's compiler work.
  if (Doctor)
    offload::setting::Cache.set("off");
  Error Refusal = toError(olInit());
  Expected<Report> Found = Refusal
                               ? Expected<Report>(std::move(Refusal))
                               : Report::gather(Verbose || AsJSON || Doctor);
  if (Doctor && !Found) {
    std::string Text = toString(Found.takeError());
    runDoctor(
        {{},
         {{sizeof(olx_reason_t), OL_PLATFORM_BACKEND_UNKNOWN,
           OLX_REASON_SETUP_FAILED, Text.c_str(), Text.c_str(), "", true}}},
        AsJSON);
    return 1;
  }
  Report All = Check(std::move(Found));
  bool Healthy = true;
  if (Doctor)
    Healthy = runDoctor(All, AsJSON);
  else
    (AsJSON ? printJSON : printText)(outs(), All);
  Check(toError(olShutDown()));
  return Healthy ? 0 : 1;
}
