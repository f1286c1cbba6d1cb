// A committed scene, to be changed as its programmer would change it.
#pragma once

#include "format/reflect.h"
#include "tests/capture/recorder/printed_code.h"
#include "tests/support/advised.h"

namespace barrier {

struct EditedScene {
    explicit EditedScene(const std::string& name) {
        const auto source = open_records(std::filesystem::path(TRACES_FOLDER) / (name + ".fbs"));
        while (auto record = source->next()) {
            records.push_back(std::move(*record));
        }
    }

    [[nodiscard]] sync::Findings findings() const { return findings_of(records); }

    std::vector<Command>& list(CommandListId id) {
        const auto found = std::find_if(records.begin(), records.end(), [&](const Record& record) {
            return defined_id(record) == object_id(id);
        });
        return std::get<CommandList>(*found).commands;
    }

    /// The list that has the command, and its index there.
    std::pair<std::vector<Command>*, std::size_t> locate(sync::Place place) {
        for (const Record& record : records) {
            const auto* submission = std::get_if<Submission>(&record);
            if (submission == nullptr || submission->serial != place.serial) {
                continue;
            }
            for (const CommandListId id : submission->lists) {
                if (place.command < list(id).size()) {
                    return {&list(id), place.command};
                }
                place.command -= list(id).size();
            }
        }
        throw std::out_of_range("no such command");
    }

    /// A name in angle brackets stands for the resource that `otherwise` is.
    [[nodiscard]] Barrier compile(const std::string& code, ObjectId otherwise = {}) const {
        return compile_printed(code, [&](const std::string& name) -> const Record& {
            const auto found =
                std::find_if(records.begin(), records.end(), [&](const Record& record) {
                    const auto* image = std::get_if<Image>(&record);
                    const auto* buffer = std::get_if<Buffer>(&record);
                    return name.starts_with("the resource")
                               ? defined_id(record) == otherwise
                               : (image != nullptr && image->name == name) ||
                                     (buffer != nullptr && buffer->name == name);
                });
            if (found == records.end()) {
                throw std::invalid_argument("no such resource: " + name);
            }
            return *found;
        });
    }

    std::vector<Record> records;
};

} // namespace barrier
