//===- Doctor.cpp - Faults, and a kernel on each device -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Doctor.h"
#include "ProbeHost.h"
#include "ProbeSPIRV.h"

#include "llvm/ADT/Sequence.h"

#include <future>

using namespace llvm;

namespace offload {
namespace {

constexpr uint32_t ProbeItems = 256;
constexpr std::chrono::seconds ProbePatience(60);

/// Builds a kernel, copies numbers in, has it change them, and copies them out.
Error probe(ol_device_handle_t Device, ol_device_handle_t Host) {
  ArrayRef<uint8_t> Image = ProbeSPIRV;
  uint32_t Groups = ProbeItems;
  if (Device == Host) {
    Image = ProbeHost;
    Groups = 1;
  }
  // The shutdown frees these.
  ol_program_handle_t Program = nullptr;
  ol_symbol_handle_t Kernel = nullptr;
  struct {
    void *Data = nullptr;
    uint64_t Count = ProbeItems;
  } Arguments;
  auto Numbers = to_vector(seq(ProbeItems));
  size_t Size = Numbers.size_in_bytes();
  ol_kernel_launch_size_args_t Sizes{1, {Groups, 1, 1}, {1, 1, 1}, 0};

  const std::function<ol_result_t()> Steps[] = {
      [&] {
        return olCreateProgram(Device, Image.data(), Image.size(), &Program);
      },
      [&] {
        return olGetSymbol(Program, "probe", OL_SYMBOL_KIND_KERNEL, &Kernel);
      },
      [&] {
        return olMemAlloc(Device, OL_ALLOC_TYPE_DEVICE, Size, &Arguments.Data);
      },
      [&] {
        return olMemcpy(nullptr, Arguments.Data, Device, Numbers.data(), Host,
                        Size);
      },
      [&] {
        return olLaunchKernel(nullptr, Device, Kernel, &Arguments,
                              sizeof(Arguments), &Sizes);
      },
      [&] {
        return olMemcpy(nullptr, Numbers.data(), Host, Arguments.Data, Device,
                        Size);
      }};
  for (const auto &Step : Steps)
    if (ol_result_t Failed = Step())
      return toError(Failed);
  for (auto [Index, Number] : enumerate(Numbers))
    if (Number != 3 * Index + 1)
      return createStringError("it computed " + Twine(Number) +
                               " for element " + Twine(Index) + ", not " +
                               Twine(3 * Index + 1));
  return Error::success();
}

struct Outcome {
  const DeviceReport &Device;
  /// Why the kernel did not run; empty if it did.
  std::string Problem;
};

void printDiagnosis(raw_ostream &OS, ArrayRef<olx_reason_t> Reasons,
                    ArrayRef<Outcome> Outcomes, size_t Faults) {
  for (const olx_reason_t &Reason : Reasons) {
    OS << (Reason.IsFault ? "fault: " : "note: ") << Reason.Cause << "\n";
    if (*Reason.Remedy)
      OS << "  remedy: " << Reason.Remedy << "\n";
  }
  for (auto [Number, Run] : enumerate(Outcomes))
    OS << (Run.Problem.empty() ? "ok" : "fault") << ": device " << Number
       << ", " << Run.Device.Name
       << (Run.Problem.empty() ? ", ran a kernel" : ", did not run a kernel: ")
       << Run.Problem << "\n";
  OS << Faults << (Faults == 1 ? " fault" : " faults") << " found\n";
}

void printDiagnosisJSON(raw_ostream &OS, ArrayRef<olx_reason_t> Reasons,
                        ArrayRef<Outcome> Outcomes, size_t Faults) {
  json::OStream JSON(OS, /*IndentSize=*/2);
  JSON.object([&] {
    JSON.attribute("faults", Faults);
    printReasons(JSON, Reasons);
    JSON.attributeArray("devices", [&] {
      for (const Outcome &Run : Outcomes)
        JSON.object([&] {
          JSON.attribute("name", toJSONText(Run.Device.Name));
          JSON.attribute("ran_kernel", Run.Problem.empty());
          if (!Run.Problem.empty())
            JSON.attribute("error", toJSONText(Run.Problem));
        });
    });
  });
  OS << "\n";
}

} // namespace

bool runDoctor(const Report &All, bool AsJSON) {
  size_t Faults = count_if(All.Reasons, std::mem_fn(&olx_reason_t::IsFault));
  std::vector<Outcome> Outcomes;
  std::vector<std::future<std::string>> Hanging;
  for (const DeviceReport &Device : All.Devices) {
    std::future<std::string> Run = std::async(std::launch::async, [&] {
      return toString(probe(Device.Handle, All.Devices.back().Handle));
    });
    if (Run.wait_for(ProbePatience) == std::future_status::ready) {
      Outcomes.push_back({Device, Run.get()});
    } else {
      Outcomes.push_back({Device, "it has not ended after " +
                                      std::to_string(ProbePatience.count()) +
                                      " s"});
      Hanging.push_back(std::move(Run));
    }
    Faults += !Outcomes.back().Problem.empty();
  }
  (AsJSON ? printDiagnosisJSON : printDiagnosis)(outs(), All.Reasons, Outcomes,
                                                 Faults);
  outs().flush();
  if (!Hanging.empty())
    std::_Exit(1);
  return Faults == 0;
}

} // namespace offload
