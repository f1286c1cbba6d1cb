#include "replay/observe/instrumented_trace.h"

#include "format/commands.h"
#include "replay/instrument/protocol.h"

namespace barrier::replay {
namespace {

/// So that the device survives an access outside a buffer or an image.
TraceInfo made_robust(TraceInfo info) {
    // A trace that lists nothing may use these, and one that lists anything must list them.
    if (info.features.empty() && info.extensions.empty()) {
        info.features = {"bufferDeviceAddress"};
        info.extensions = {"VK_KHR_acceleration_structure"};
    }
    info.features.insert(info.features.end(), {"robustBufferAccess", "robustImageAccess"});
    return info;
}

BindGroupLayoutId begin_trace(NewRecords& records, const TraceInfo& info) {
    using enum ShaderStage;
    constexpr ShaderStage all = Vertex | TessellationControl | TessellationEvaluation | Geometry |
                                Fragment | Compute | Task | Mesh | Raygen | AnyHit | ClosestHit |
                                Miss | Intersection | Callable;
    records.pending.emplace_back(made_robust(info));
    return records.define(BindGroupLayout{
        .bindings = {{mark_table::binding, DescriptorType::StorageBuffer, 1, all},
                     {command_facts::binding, DescriptorType::StorageBufferDynamic, 1, all}}});
}

Bindings& bindings_in(Command& command) { return *const_cast<Bindings*>(bindings_of(command.op)); }

} // namespace

InstrumentedTrace::InstrumentedTrace(TraceReader trace, const sync::Preview& preview, Room room,
                                     sync::Observations& observations)
    : trace_(std::move(trace)), objects_(trace_.objects()), suspects_(preview.suspects),
      room_(room), observations_(observations), records_{raw(preview.last_id)},
      marks_layout_(begin_trace(records_, trace_.info())),
      pipelines_(objects_, suspects_, observations, records_, marks_layout_) {}

std::optional<Record> InstrumentedTrace::next() {
    while (records_.pending.empty() && !has_ended_) {
        if (const Record* record = trace_.next()) {
            pass_on(*record);
        } else {
            collect(true);
            records_.pending.emplace_back(End{});
            has_ended_ = true;
        }
    }
    if (records_.pending.empty()) {
        return std::nullopt;
    }
    Record record = std::move(records_.pending.front());
    records_.pending.pop_front();
    return record;
}

bool InstrumentedTrace::take(const OutputData& output) {
    const Handler handler = std::move(handlers_.front());
    handlers_.pop_front();
    if (handler) {
        handler(output.bytes);
    }
    return !handler;
}

void InstrumentedTrace::pass_on(const Record& record) {
    if (const auto* submission = std::get_if<Submission>(&record)) {
        pass_on(*submission);
    } else if (const auto* retire = std::get_if<Retire>(&record)) {
        pass_on(*retire);
    } else {
        records_.pending.push_back(record);
    }
    if (std::holds_alternative<Output>(record) || std::holds_alternative<Present>(record)) {
        handlers_.emplace_back();
    } else if (const auto* change = std::get_if<HostSetEvent>(&record)) {
        follow_event(change->event, change->set);
    } else if (const auto* buffer = std::get_if<Buffer>(&record);
               buffer != nullptr && buffer->address != 0) {
        addressed_.emplace(buffer->address, buffer->id);
    }
}

void InstrumentedTrace::pass_on(Retire retire) {
    pipelines_.forget(retire.objects);
    for (const ObjectId id : retire.objects) {
        set_events_.erase(static_cast<EventId>(id));
        awaited_events_.erase(static_cast<EventId>(id));
        if (const Buffer* buffer = objects_.find(static_cast<BufferId>(id))) {
            const auto [first, last] = addressed_.equal_range(buffer->address);
            const auto entry = std::find(
                first, last, Objects::AddressMap::value_type(buffer->address, buffer->id));
            addressed_.erase(entry, entry == last ? last : std::next(entry));
        }
    }
    std::erase_if(retire.objects, [&](ObjectId id) { return retired_early_.erase(id) != 0; });
    records_.retire(std::move(retire.objects));
}

/// A reader tells of a retired buffer only once nothing names it, but its address is free at once.
void InstrumentedTrace::retire_lost_addresses() {
    if (addressed_.size() == objects_.addressed().size()) {
        return;
    }
    for (const auto& [address, buffer] : std::exchange(addressed_, objects_.addressed())) {
        if (!objects_.is_nameable(object_id(buffer))) {
            records_.retire({*retired_early_.insert(object_id(buffer)).first});
        }
    }
}

void InstrumentedTrace::follow_event(EventId event, bool is_set) {
    if (is_set) {
        set_events_.insert(event);
        awaited_events_.erase(event);
    } else {
        set_events_.erase(event);
    }
}

void InstrumentedTrace::rewrite(const Command& command, std::vector<sync::ObservedCommand>& results,
                                Rewrite& work) {
    const std::size_t index = work.commands.size();
    work.commands.push_back(command);
    std::visit(Overloaded{[&](const SetEvent& set) { follow_event(set.event, true); },
                          [&](const ResetEvent& reset) { follow_event(reset.event, false); },
                          [&](const WaitEvent& wait) {
                              std::ranges::copy_if(
                                  wait.events,
                                  std::inserter(awaited_events_, awaited_events_.end()),
                                  [&](EventId event) { return !set_events_.contains(event); });
                          },
                          [&](const BeginPass& /*begin*/) { work.pass_start = index; },
                          [&](const EndPass& /*end*/) {
                              for (Command& copy : work.copies->end_pass()) {
                                  work.inserted.emplace_back(work.pass_start, std::move(copy));
                              }
                          },
                          [](const auto& /*other*/) {}},
               command.op);
    if (bindings_of(command.op) == nullptr) {
        return;
    }
    Bindings& bindings = bindings_in(work.commands.back());
    sync::ObservedCommand& result = results.emplace_back();
    const ProbedCommand probed = pipelines_.probe(bindings);
    if (const auto* draw = std::get_if<Draw>(&command.op)) {
        if (auto question =
                sync::fetch_question(objects_, suspects_, *draw, probed.input_locations)) {
            work.copies->add(std::move(*question), result);
        }
    }
    if (probed.pipeline == PipelineId::None) {
        result.shaders = &*observations_.marks.insert({probed.shaders}).first;
        return;
    }
    if (work.facts.is_full()) {
        result.shaders = observations_.unobserved("their submission has too many commands");
        return;
    }
    if (table_ == nullptr) {
        table_ = std::make_shared<MarkTable>(room_.entries);
        table_buffer_ = records_.define(Buffer{.name = "observed accesses",
                                               .size = table_->bytes(),
                                               .usage = BufferUsage::StorageBuffer});
    }
    bindings.pipeline = probed.pipeline;
    bindings.groups.resize(probed.set + 1);
    bindings.dynamic_offsets.push_back(
        work.facts.add(probed, table_->admit(*probed.shaders, result), table_->entries()));
    work.probed.push_back(index);
}

std::vector<ObjectId> InstrumentedTrace::bind_marks(Rewrite& work) {
    if (work.facts.empty()) {
        return {};
    }
    Blob facts{.bytes = work.facts.finish()};
    const std::uint64_t size = facts.bytes.size();
    const BlobId blob = records_.define(std::move(facts));
    const BufferId buffer = records_.define(
        Buffer{.name = "observed commands", .size = 2 * size, .usage = BufferUsage::StorageBuffer});
    records_.pending.emplace_back(HostWrite{buffer, {{0, size}}, blob});
    const BindGroupId group = records_.define(BindGroup{
        .layout = marks_layout_,
        .descriptors = {
            {.binding = mark_table::binding, .buffer = table_buffer_, .size = table_->bytes()},
            {.binding = command_facts::binding, .buffer = buffer, .size = size}}});
    for (const std::size_t index : work.probed) {
        bindings_in(work.commands[index]).groups.back() = group;
    }
    return {object_id(blob), object_id(buffer), object_id(group)};
}

void InstrumentedTrace::pass_on(Submission submission) {
    retire_lost_addresses();
    std::vector<sync::ObservedCommand>& results =
        observations_.submissions[{submission.queue, submission.serial}];
    std::size_t with_shaders = 0;
    for_each_command(objects_, submission, [&](const Command& command) {
        with_shaders += bindings_of(command.op) != nullptr ? 1 : 0;
    });
    results.reserve(with_shaders);
    Rewrite work;
    for_each_command(objects_, submission,
                     [&](const Command& command) { rewrite(command, results, work); });

    std::vector<ObjectId> own = bind_marks(work);
    if (work.copies->bytes() != 0) {
        copies_.emplace_back(records_.define(Buffer{.name = "observed arguments",
                                                    .size = work.copies->bytes(),
                                                    .usage = BufferUsage::TransferDst}),
                             work.copies);
    } else {
        work.copies->read({}, observations_);
    }
    if (!own.empty() || !work.inserted.empty()) {
        CommandList list;
        auto inserted = work.inserted.begin();
        for (std::size_t index = 0; index < work.commands.size(); ++index) {
            for (; inserted != work.inserted.end() && inserted->first == index; ++inserted) {
                std::get<CopyBuffer>(inserted->second.op).dst = copies_.back().first;
                list.commands.push_back(std::move(inserted->second));
            }
            list.commands.push_back(std::move(work.commands[index]));
        }
        list.commands.push_back(
            {Barrier{{{Stage::AllCommands, Access::MemoryWrite, Stage::Host, Access::HostRead}}}});
        submission.lists = {records_.define(std::move(list))};
        own.push_back(object_id(submission.lists.front()));
    }
    in_flight_[submission.queue] = submission.serial;
    records_.pending.emplace_back(std::move(submission));
    records_.retire(std::move(own));
    if (awaited_events_.empty()) {
        collect(false);
    }
}

void InstrumentedTrace::read_back(BufferId buffer, std::uint64_t bytes, Handler handler) {
    records_.pending.emplace_back(Output{.buffer = buffer, .ranges = {{0, bytes}}});
    handlers_.push_back(std::move(handler));
}

void InstrumentedTrace::collect(bool is_last) {
    HostWait wait;
    for (const auto& [queue, serial] : std::exchange(in_flight_, {})) {
        wait.work.push_back({queue, serial});
    }
    records_.pending.emplace_back(std::move(wait));
    for (const auto& [buffer, copies] : std::exchange(copies_, {})) {
        read_back(buffer, copies->bytes(),
                  [this, asked = copies](auto bytes) { asked->read(bytes, observations_); });
        records_.retire({object_id(buffer)});
    }
    if (table_ == nullptr) {
        return;
    }
    const bool is_done = is_last || table_->is_due();
    read_back(table_buffer_,
              is_done ? table_->bytes() : mark_table::entry_words * sizeof(std::uint32_t),
              [this, is_done, table = table_](auto bytes) {
                  table->note_progress(bytes);
                  if (table->has_lost_marks() && room_.may_grow) {
                      throw TableTooSmall();
                  }
                  if (is_done) {
                      table->read(bytes, observations_);
                  }
              });
    if (is_done) {
        records_.retire({object_id(table_buffer_)});
        table_ = nullptr;
    }
}

} // namespace barrier::replay
