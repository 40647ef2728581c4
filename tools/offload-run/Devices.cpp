//===- Devices.cpp - --device and --bind ----------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Run.h"

#include "offload/OffloadExtensions.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace llvm;

namespace offload::run {
namespace {

struct Device {
  /// The device's number as LIBOFFLOAD_DEVICES spells it, such as "1.0".
  std::string Number;
  std::string Name;
  StringRef Type;
  std::vector<Device> Tiles = {};
};

Error check(ol_result_t Result) {
  return Result ? createStringError(Result->Details) : Error::success();
}

bool collect(ol_device_handle_t Handle, void *Handles) {
  static_cast<std::vector<ol_device_handle_t> *>(Handles)->push_back(Handle);
  return true;
}

Expected<Device> describe(ol_device_handle_t Handle, const Twine &Number) {
  ol_device_type_t Type;
  size_t Size = 0;
  if (Error Err = check(
          olGetDeviceInfo(Handle, OL_DEVICE_INFO_TYPE, sizeof(Type), &Type)))
    return Err;
  if (Error Err =
          check(olGetDeviceInfoSize(Handle, OL_DEVICE_INFO_NAME, &Size)))
    return Err;
  Device Found{Number.str(), std::string(Size - 1, ' '),
               Type == OL_DEVICE_TYPE_HOST  ? "host"
               : Type == OL_DEVICE_TYPE_CPU ? "cpu"
                                            : "gpu"};
  if (Error Err = check(olGetDeviceInfo(Handle, OL_DEVICE_INFO_NAME, Size,
                                        Found.Name.data())))
    return Err;

  std::vector<ol_device_handle_t> Tiles;
  if (Error Err = check(olxIterateSubDevices(Handle, collect, &Tiles)))
    return Err;
  for (auto [Part, Tile] : enumerate(Tiles))
    if (Error Err = describe(Tile, Number + "." + Twine(Part))
                        .moveInto(Found.Tiles.emplace_back()))
      return Err;
  return Found;
}

Expected<std::vector<Device>> listDevices() {
  std::vector<ol_device_handle_t> Handles;
  if (Error Err = check(olInit()))
    return Err;
  if (Error Err = check(olIterateDevices(collect, &Handles)))
    return Err;
  std::vector<Device> All(Handles.size());
  for (auto [Number, Handle, Slot] : enumerate(Handles, All))
    if (Error Err = describe(Handle, Twine(Number)).moveInto(Slot))
      return Err;
  return All;
}

Error refuseDevices(const Twine &Problem, ArrayRef<Device> All) {
  std::string Text = (Problem + "; the devices are:").str();
  auto Add = [&](const Device &One) {
    Text += formatv("\n  {0,-4} {1,-5} {2}", One.Number, One.Type, One.Name);
  };
  for (const Device &One : All) {
    Add(One);
    for_each(One.Tiles, Add);
  }
  olxIterateMissingDeviceReasons(
      [](const olx_reason_t *Reason, void *Out) {
        *static_cast<std::string *>(Out) +=
            "\nnote: " + std::string(Reason->Text);
        return true;
      },
      &Text);
  return createStringError(Text);
}

/// Returns the new value of LIBOFFLOAD_DEVICES. This starts the drivers.
Expected<std::string> choose(StringRef Wanted, const Rank *Bound) {
  Expected<std::vector<Device>> All = listDevices();
  if (!All)
    return All.takeError();
  if (Wanted.empty() && All->size() == 1)
    return refuseDevices("no driver offers a device", *All);
  if (Wanted.empty() && !Bound)
    return "";

  SmallVector<StringRef> Chosen;
  auto Add = [&](const Device &One) { Chosen.push_back(One.Number); };
  // A rank gets a CPU only where there is no GPU.
  for (StringRef Given :
       split(Wanted.empty() ? All->front().Type : Wanted, ',')) {
    size_t Before = Chosen.size();
    Given = Given.trim();
    for (const Device &One : *All) {
      bool ByType = Given.equals_insensitive(One.Type);
      bool AsTiles = ByType && Bound && !One.Tiles.empty();
      if (Given == One.Number || (ByType && !AsTiles))
        Add(One);
      for (const Device &Tile : One.Tiles)
        if (Given == Tile.Number || AsTiles)
          Add(Tile);
    }
    if (Chosen.size() == Before)
      return refuseDevices("no device has the number or type '" + Given + "'",
                           *All);
  }
  return Bound ? Chosen[Bound->OnNode % Chosen.size()].str()
               : join(Chosen, ",");
}

/// Runs \p Ask in a child, so that the program inherits nothing of a driver.
Expected<std::string> askChild(function_ref<Expected<std::string>()> Ask) {
  int Pipe[2];
  pid_t Child = pipe2(Pipe, O_CLOEXEC) ? -1 : fork();
  if (Child < 0)
    return createStringError("cannot list the devices: " +
                             errnoAsErrorCode().message());
  if (Child == 0) {
    Expected<std::string> Answer = Ask();
    raw_fd_ostream(Pipe[1], /*shouldClose=*/true)
        << (Answer ? "+" + *Answer : "-" + toString(Answer.takeError()));
    _exit(0);
  }
  close(Pipe[1]);
  SmallVector<char> Bytes;
  Error Err = sys::fs::readNativeFileToEOF(Pipe[0], Bytes);
  waitpid(Child, nullptr, 0);
  if (Err)
    return Err;
  if (Bytes.empty())
    return createStringError("a driver crashed while it listed its devices");
  std::string Text(Bytes.begin() + 1, Bytes.end());
  if (Bytes.front() == '-')
    return createStringError(Text);
  return Text;
}

} // namespace

Error useDevices(StringRef Wanted, const Rank *Bound) {
  std::string List =
      (Wanted.empty() ? setting::Devices.text() : Wanted).trim().str();
  Expected<std::string> Chosen = askChild([&] {
    for (const char *Name : {setting::Devices.Name, setting::TraceFile.Name,
                             setting::Summary.Name, setting::PrintCalls.Name})
      unsetenv(Name);
    return choose(List, Bound);
  });
  if (Chosen && !Chosen->empty())
    setting::Devices.set(*Chosen);
  return Chosen.takeError();
}

} // namespace offload::run
