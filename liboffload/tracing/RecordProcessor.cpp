//===- RecordProcessor.cpp - From records to the outputs ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "RecordProcessor.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/Support/JSON.h"

#include <cerrno>
#include <unistd.h>

namespace offload::tracing {

static constexpr size_t MaxLabels = 10'000;

static LabelRef makeLabel(StringRef Given) {
  std::string Name = Given.starts_with("_Z") ? llvm::demangle(Given) : "";
  if (!Name.empty())
    Given = Name;
  // SYCL names a kernel after a type.
  if (!Name.empty())
    Given.consume_front("typeinfo name for ");
  std::string Valid =
      llvm::json::isUTF8(Given) ? Given.str() : llvm::json::fixUTF8(Given);

  auto New = std::make_shared<Label>();
  llvm::raw_string_ostream(New->JSON) << llvm::json::Value(Valid);
  // JSON allows a plain DEL, but Perfetto refuses the whole file for one.
  for (size_t At = 0; (At = New->JSON.find('\x7f', At)) != std::string::npos;)
    New->JSON.replace(At, 1, "\\u007f");
  for (unsigned char Byte : Valid)
    if (Byte < ' ' || Byte == 0x7f)
      New->Text += "\\x" + llvm::toHex(ArrayRef(Byte));
    else
      New->Text += char(Byte);
  return New;
}

RecordProcessor::RecordProcessor(std::unique_ptr<TraceFile> File,
                                 std::unique_ptr<Summary> Totals)
    : Out(std::move(File)), Sums(std::move(Totals)),
      Outside{makeLabel(""), makeLabel("")} {
  if (Out)
    Out->nameProcess(*makeLabel(program_invocation_short_name));
  flush();
}

LabelRef RecordProcessor::getLabel(StringRef Text) {
  if (Labels.size() == MaxLabels)
    Labels.clear();
  LabelRef &Known = Labels[Text];
  return Known ? Known : Known = makeLabel(Text);
}

const Range &RecordProcessor::getRange(uint32_t Thread) const {
  auto Found = Ranges.find(Thread);
  return Found == Ranges.end() ? Outside : Found->second.back();
}

void RecordProcessor::consume(Batch &Taken) {
  StringRef Texts = Taken.Texts;
  for (Record &Next : Taken.Records) {
    add(Next, Texts.take_front(Next.NameSize),
        Texts.substr(Next.NameSize, Next.SourceSize));
    Texts = Texts.drop_front(Next.NameSize + Next.SourceSize);
  }
  assert(Texts.empty() && "every text belongs to a record");
  Taken.Records.clear();
  Taken.Texts.clear();
}

void RecordProcessor::add(Record &Next, StringRef Name, StringRef Source) {
  if (auto *Call = std::get_if<CallRecord>(&Next.What)) {
    const Label &None = *Outside.Name;
    if (Out)
      Out->addCall(Next, *Call, Name.empty() ? None : *getLabel(Name),
                   Source.empty() ? None : *getLabel(Source));
    if (Sums)
      Sums->addCall(Next, *Call, getRange(Next.Thread));
  } else if (auto *Given = std::get_if<CommandRecord>(&Next.What)) {
    addCommand(Next, *Given, Name, Source);
  } else if (std::holds_alternative<PushRecord>(Next.What)) {
    Ranges[Next.Thread].push_back(
        {getLabel(Name), getLabel(Source), Next.Time});
    if (Out)
      Out->beginRange(Next.Thread, getRange(Next.Thread));
  } else if (auto *Data = std::get_if<DataRecord>(&Next.What)) {
    if (Out && Data->Event >= OLX_DATA_COPIED_IN)
      Out->addCopy(Next, *Data, *getLabel(Name));
    if (Sums)
      Sums->addData(Next, *Data, getLabel(Name), getRange(Next.Thread));
  } else if (auto *Ignored = std::get_if<IgnoreRecord>(&Next.What)) {
    if (Sums)
      Sums->ignore(Ignored->Object);
  } else if (auto Open = Ranges.find(Next.Thread); Open != Ranges.end()) {
    if (Out)
      Out->endRange(Next);
    if (Sums)
      Sums->addRange(Open->second.back(), Next.Time);
    Open->second.pop_back();
    if (Open->second.empty())
      Ranges.erase(Open);
  }
}

void RecordProcessor::addCommand(const Record &At, CommandRecord &Given,
                                 StringRef Name, StringRef Device) {
  auto [Queue, IsNew] = Queues.try_emplace({Given.Device, Given.Queue});
  if (IsNew && Out) {
    // Devices with the same name are told apart by the order of their first
    // use.
    DeviceState &Owner =
        Devices.try_emplace(Given.Device, DeviceState{Devices.size() + 1})
            .first->second;
    Queue->second.Row =
        Out->addTrack(*makeLabel(("Device " + Twine(Owner.Number) + " queue " +
                                  Twine(++Owner.Queues) + ": " + Device)
                                     .str()));
  }
  LabelRef Shown = getLabel(Name.empty() ? describe(Given.Kind) : Name);
  Queue->second.Commands.push({{std::move(Given), At.Time},
                               std::move(Shown),
                               getRange(At.Thread).Source});
}

void RecordProcessor::pass(QueueState &Queue) {
  assert(!Queue.Commands.empty() && "there is a command to pass on");
  Pending Done = Queue.Commands.pop();
  if (Out)
    Out->addCommand(Queue.Row, Done.What, *Done.Name, *Done.Source);
  if (Sums)
    Sums->addCommand(Done.What, *Done.Name, *Done.Source);
}

void RecordProcessor::collectTimes(uint64_t Before) {
  for (QueueState &Queue : llvm::make_second_range(Queues))
    for (; !Queue.Commands.empty(); pass(Queue)) {
      FinishedCommand &First = Queue.Commands.front().What;
      if (!First.Enqueued.Times)
        continue;
      if (First.Submitted >= Before && !First.Enqueued.Times->isKnown())
        break;
      // An error is dropped here, since the queue reports it to the program.
      std::optional<std::optional<Interval>> Span =
          expectedToOptional(First.Enqueued.Times->read());
      if (Span && !*Span)
        break;
      First.State = Span ? FinishedCommand::Timed : FinishedCommand::Failed;
      if (Span) {
        First.Start = (*Span)->Start - (*Span)->Lead;
        First.End = std::max((*Span)->Start, (*Span)->End) - (*Span)->Lead;
      }
    }
}

void RecordProcessor::abandonCommands() {
  for (QueueState &Queue : llvm::make_second_range(Queues))
    for (; !Queue.Commands.empty(); pass(Queue))
      Queue.Commands.front().What.State = FinishedCommand::Unfinished;
  Queues.clear();
  Devices.clear();
}

void RecordProcessor::flush() {
  if (Out)
    Out->flush();
}

std::string RecordProcessor::finish(bool WithLeaks) {
  abandonCommands();
  if (Out)
    Out->flush(/*IsLast=*/true);
  if (!Sums)
    return "";
  return Sums->print(makeLabel(program_invocation_short_name)->Text +
                         ", process " + std::to_string(getpid()),
                     WithLeaks);
}

} // namespace offload::tracing
