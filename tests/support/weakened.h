// A committed scene, and that scene with each barrier removed or weakened in turn.
#pragma once

#include "format/io/trace_reader.h"

namespace barrier {

inline std::vector<Record> scene_records(const std::string& name) {
    std::vector<Record> records;
    const auto source = open_records(std::filesystem::path(TRACES_FOLDER) / (name + ".fbs"));
    while (auto record = source->next()) {
        records.push_back(std::move(*record));
    }
    return records;
}

enum class Damage { Removed, NoSource, NoFlush, NoDestination, NoVisibility };

/// False if the call's dialect can't be written that way.
inline bool damage(std::vector<Command>& commands, std::size_t index, Damage kind) {
    auto& call = std::get<Barrier>(commands[index].op);
    if (kind == Damage::Removed) {
        commands.erase(commands.begin() + static_cast<std::ptrdiff_t>(index));
        return true;
    }
    for (Dependency& entry : call.dependencies) {
        const bool source = kind == Damage::NoSource || kind == Damage::NoFlush;
        (source ? entry.src_access : entry.dst_access) = Access::None;
        if (kind == Damage::NoSource || kind == Damage::NoDestination) {
            (source ? entry.src_stages : entry.dst_stages) = Stage::None;
        }
    }
    return call.dialect != Dialect::StateOnly && call.dialect != Dialect::D3d12Legacy;
}

/// Calls `take(records, description)` for each.
void for_each_weakened(const std::vector<Record>& whole, std::initializer_list<Damage> kinds,
                       const auto& take) {
    for (std::size_t at = 0; at < whole.size(); ++at) {
        const auto* list = std::get_if<CommandList>(&whole[at]);
        for (std::size_t index = 0; list != nullptr && index < list->commands.size(); ++index) {
            const auto* call = std::get_if<Barrier>(&list->commands[index].op);
            if (call == nullptr || call->origin != BarrierOrigin::Call) {
                continue;
            }
            for (const Damage kind : kinds) {
                if (auto records = whole;
                    damage(std::get<CommandList>(records[at]).commands, index, kind)) {
                    take(records, "command " + std::to_string(index) + " of " + list->name +
                                      ", damage " + std::to_string(static_cast<int>(kind)));
                }
            }
        }
    }
}

} // namespace barrier
