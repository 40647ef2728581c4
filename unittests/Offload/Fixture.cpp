//===- Fixture.cpp - What the tests of the public API share ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Fixture.h"

#include <filesystem>
#include <fstream>
#include <level_zero/ze_api.h>

namespace offload::test {

testing::AssertionResult succeeds(ol_result_t Result) {
  if (!Result)
    return testing::AssertionSuccess();
  return testing::AssertionFailure()
         << "code " << Result->Code << ": " << Result->Details;
}

testing::AssertionResult fails(ol_result_t Result, ol_errc_t Code,
                               const std::string &Text) {
  if (!Result)
    return testing::AssertionFailure() << "the call succeeded";
  if (Result->Code != Code ||
      std::string(Result->Details).find(Text) == std::string::npos)
    return succeeds(Result)
           << "; wanted code " << Code << " with '" << Text << "'";
  return testing::AssertionSuccess();
}

std::string getImagePath(const std::string &Name) {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path() /
         "offload-images" / Name;
}

std::string readImage(const std::string &Name) {
  std::ifstream File(getImagePath(Name), std::ios::binary);
  EXPECT_TRUE(File) << "cannot read " << getImagePath(Name);
  return {std::istreambuf_iterator<char>(File), {}};
}

bool has(ol_device_handle_t Device, olx_feature_t Feature) {
  bool Supported = false;
  EXPECT_OK(olxGetDeviceFeature(Device, Feature, &Supported));
  return Supported;
}

bool isBundled(ol_device_handle_t Device) {
  std::string Name = getText(Device, OL_DEVICE_INFO_NAME);
  return Name.find("(portable driver") != std::string::npos ||
         Name.find("(not an Intel GPU") != std::string::npos;
}

olx_device_properties_t getProperties(ol_device_handle_t Device) {
  olx_device_properties_t Facts{sizeof(Facts)};
  EXPECT_OK(olxGetDeviceProperties(Device, &Facts));
  return Facts;
}

olx_native_device_t getNativeDevice(ol_device_handle_t Device) {
  olx_native_device_t Native{sizeof(Native)};
  EXPECT_OK(olxGetNativeDevice(Device, &Native));
  return Native;
}

void *findNativeFunction(ol_device_handle_t Device, const char *Name) {
  void *Function = nullptr;
  check(olxGetNativeFunction(Device, Name, &Function));
  return Function;
}

olx_native_device_t withNewContext(ol_device_handle_t Device) {
  olx_native_device_t Native = getNativeDevice(Device);
  const ze_context_desc_t Desc{ZE_STRUCTURE_TYPE_CONTEXT_DESC};
  ze_context_handle_t Context = nullptr;
  EXPECT_FALSE(DRIVER(zeContextCreate)(ze_driver_handle_t(Native.Driver), &Desc,
                                       &Context));
  Native.Context = Context;
  return Native;
}

std::string getText(ol_device_handle_t Device, ol_device_info_t Key) {
  char Text[512] = "";
  EXPECT_OK(olGetDeviceInfo(Device, Key, sizeof(Text), Text));
  return Text;
}

std::vector<std::pair<std::string, std::string>>
getTree(ol_device_handle_t Device) {
  std::vector<olx_info_node_t> Nodes;
  EXPECT_OK(olxIterateInfoTree(
      Device,
      [](const olx_info_node_t *Node, void *List) {
        static_cast<decltype(Nodes) *>(List)->push_back(*Node);
        return true;
      },
      &Nodes));
  std::vector<std::pair<std::string, std::string>> Tree;
  std::string Parent;
  for (const olx_info_node_t &Node : Nodes) {
    if (Node.Depth == 0)
      Parent = Node.Key;
    Tree.emplace_back(Node.Depth ? Parent + "/" + Node.Key : Parent,
                      Node.Kind == OLX_INFO_VALUE_STRING
                          ? Node.String
                          : std::to_string(Node.Integer));
  }
  return Tree;
}

std::string getNode(ol_device_handle_t Device, const std::string &Key) {
  for (const auto &[Name, Value] : getTree(Device))
    if (Name == Key)
      return Value;
  return "(absent)";
}

Gate::Gate(ol_queue_handle_t Queue) {
  EXPECT_OK(olLaunchHostFunction(
      Queue,
      [](void *Raw) {
        std::unique_ptr<std::future<void>>(
            static_cast<std::future<void> *>(Raw))
            ->wait();
      },
      new std::future(Opened.get_future())));
}

void Gate::open() {
  if (!std::exchange(IsOpen, true))
    Opened.set_value();
}

void Session::enter(ol_device_handle_t On) {
  Device = On;
  Host = listDevices().back();
  Queue = makeQueue();
}

void Session::leave() {
  for (ol_queue_handle_t Made : std::exchange(Queues, {})) {
    EXPECT_OK(olSyncQueue(Made));
    EXPECT_OK(olDestroyQueue(Made));
  }
  for (ol_event_handle_t Made : std::exchange(Events, {}))
    EXPECT_OK(olDestroyEvent(Made));
  for (ol_program_handle_t Made : std::exchange(Programs, {}))
    EXPECT_OK(olDestroyProgram(Made));
  for (void *Made : std::exchange(Allocations, {}))
    EXPECT_OK(olMemFree(Made));
  DefaultProgram = nullptr;
}

ol_queue_handle_t Session::makeQueue() {
  EXPECT_OK(olCreateQueue(Device, &Queues.emplace_back()));
  return Queues.back();
}

ol_event_handle_t Session::makeEvent(ol_queue_handle_t On) {
  EXPECT_OK(olCreateEvent(On, &Events.emplace_back()));
  return Events.back();
}

void *Session::allocateBytes(size_t Size, ol_alloc_type_t Kind) {
  EXPECT_OK(olMemAlloc(Device, Kind, Size, &Allocations.emplace_back()));
  return Allocations.back();
}

ol_result_t Session::tryLoad(const std::string &Image) {
  ol_program_handle_t Program = nullptr;
  ol_result_t Result =
      olCreateProgram(Device, Image.data(), Image.size(), &Program);
  if (!Result)
    Programs.push_back(Program);
  return Result;
}

ol_program_handle_t Session::loadBytes(const std::string &Image) {
  ol_result_t Result = tryLoad(Image);
  EXPECT_OK(Result);
  return Result ? nullptr : Programs.back();
}

ol_program_handle_t Session::disown(ol_program_handle_t Program) {
  std::erase(Programs, Program);
  return Program;
}

ol_symbol_handle_t Session::getKernel(const char *Name,
                                      ol_program_handle_t Program) {
  if (!Program && !DefaultProgram)
    DefaultProgram = load("Kernels.spv");
  ol_symbol_handle_t Kernel = nullptr;
  EXPECT_OK(olGetSymbol(Program ? Program : DefaultProgram, Name,
                        OL_SYMBOL_KIND_KERNEL, &Kernel));
  return Kernel;
}

void *Session::getGlobal(const char *Name, ol_program_handle_t Program) {
  ol_symbol_handle_t Symbol = nullptr;
  void *Address = nullptr;
  EXPECT_OK(
      olGetSymbol(Program, Name, OL_SYMBOL_KIND_GLOBAL_VARIABLE, &Symbol));
  EXPECT_OK(olGetSymbolInfo(Symbol, OL_SYMBOL_INFO_GLOBAL_VARIABLE_ADDRESS,
                            sizeof(Address), &Address));
  return Address;
}

// A failure counts as done, so that a loop around these ends.
bool Session::isComplete(ol_event_handle_t Event) {
  bool Done = true;
  EXPECT_OK(olGetEventInfo(Event, OL_EVENT_INFO_IS_COMPLETE, 1, &Done));
  return Done;
}

bool Session::isEmpty(ol_queue_handle_t Which) {
  bool Done = true;
  EXPECT_OK(olGetQueueInfo(Which, OL_QUEUE_INFO_EMPTY, 1, &Done));
  return Done;
}

} // namespace offload::test
