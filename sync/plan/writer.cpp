#include "sync/plan/writer.h"

namespace barrier::sync {

PlanWriter::PlanWriter(RecordSink& output, const TraceInfo& info, const Objects& objects,
                       std::uint32_t last_id)
    : objects_(objects), builder_(output, info) {
    builder_.reserve_ids(last_id);
}

void PlanWriter::pass_on(const Record& record) {
    const auto is_list = [&](ObjectId id) {
        return objects_.find(static_cast<CommandListId>(id)) != nullptr;
    };
    if (const auto* retire = std::get_if<Retire>(&record)) {
        for (const ObjectId id : retire->objects) {
            if (!is_list(id)) {
                builder_.retire(id);
            }
        }
        return;
    }
    const auto* rename = std::get_if<Rename>(&record);
    if (!std::holds_alternative<CommandList>(record) &&
        (rename == nullptr || !is_list(rename->object))) {
        builder_.write(record);
    }
}

void PlanWriter::write(Submission submission, const Plan& plan) {
    std::vector<CommandList> lists;
    std::vector<std::size_t> ends;
    for (const CommandListId id : submission.lists) {
        const CommandList& list = objects_.get(id);
        lists.push_back({.name = list.name});
        ends.push_back(list.commands.size() + (ends.empty() ? 0 : ends.back()));
    }
    std::size_t current = 0;
    const auto list_at = [&](std::uint32_t index) -> std::vector<Command>& {
        while (index >= ends[current] && current + 1 < lists.size()) {
            ++current;
        }
        return lists[current].commands;
    };
    for_each_in_result(
        plan,
        [&](const Position& position) {
            // It keeps the site of the call that it replaces, or takes that of the command it is
            // for.
            const Command& neighbor =
                *plan.commands[std::min<std::size_t>(position.gap, plan.commands.size() - 1)];
            list_at(position.gap).push_back({position.barrier, neighbor.site});
        },
        [&](std::uint32_t index) { list_at(index).push_back(*plan.commands[index]); });
    write(std::move(submission), std::move(lists));
}

void PlanWriter::write(Submission submission, std::vector<CommandList> lists) {
    submission.lists.clear();
    for (CommandList& list : lists) {
        if (!list.commands.empty()) {
            submission.lists.push_back(builder_.share(std::move(list)));
        }
    }
    builder_.write(std::move(submission));
    builder_.evict();
}

void PlanWriter::write_unchanged(const Submission& submission) {
    std::vector<CommandList> lists;
    lists.reserve(submission.lists.size());
    for (const CommandListId id : submission.lists) {
        lists.push_back(objects_.get(id));
    }
    write(submission, std::move(lists));
}

void PlanWriter::finish(const std::vector<Record>& stuck, bool complete) {
    for (const Record& record : stuck) {
        if (const auto* submission = std::get_if<Submission>(&record)) {
            write_unchanged(*submission);
        } else {
            builder_.write(record);
        }
    }
    if (complete) {
        builder_.finish();
    }
    builder_.flush();
}

} // namespace barrier::sync
