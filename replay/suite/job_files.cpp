#include "replay/suite/job_files.h"

#include <cerrno>
#include <cstring>
#include <fstream>
#include <type_traits>

#include <nlohmann/json.hpp>

#include "format/error.h"
#include "platform/paths.h"

namespace barrier::replay {
namespace {

// Each type lists its fields once, for both directions. They are bound by position, so that a new
// field doesn't compile until it is listed.

void list_fields(Tolerance& value, auto& field) {
    auto& [channel, pixels, floats] = value;
    field("channel", channel)("pixels", pixels)("floats", floats);
}

void list_fields(CaseSettings& value, auto& field) {
    auto& [tolerance, calls, waste, first, last, strict, baseline, backends, expected, may_skip,
           timeout] = value;
    field("tolerance", tolerance)("max_barrier_calls", calls)("max_waste", waste);
    field("baseline", baseline)("backends", backends)("expected_failures", expected);
    field("first_budget_frame", first)("last_budget_frame", last)("strict", strict);
    field("may_skip", may_skip)("timeout", timeout);
}

void list_fields(CaseProgram& value, auto& field) {
    auto& [command, under_layer, frames, is_d3d12] = value;
    field("command", command)("under_layer", under_layer)("frames", frames)("is_d3d12", is_d3d12);
}

void list_fields(CaseOptions& value, auto& field) {
    auto& [device, tool, update, update_baseline, wants_sarif, heat_maps, keep_evidence] = value;
    field("device", device)("tool", tool)("update", update)("heat_maps", heat_maps);
    field("keep_evidence", keep_evidence)("update_baseline", update_baseline);
    field("wants_sarif", wants_sarif);
}

void list_fields(backends::DeviceInfo& value, auto& field) {
    auto& [backend, name, kind, driver, api_version, barrier_model, problem, driver_id] = value;
    field("backend", backend)("name", name)("kind", kind)("driver", driver);
    field("api_version", api_version)("barrier_model", barrier_model)("problem", problem);
    field("driver_id", driver_id);
}

void list_fields(CasePlan& value, auto& field) {
    auto& [name, suite, program, settings, options, device, scratch] = value;
    field("name", name)("suite", suite)("program", program)("settings", settings);
    field("options", options)("device", device)("scratch", scratch);
}

void list_fields(DeviceProbe& value, auto& field) {
    auto& [backend, device] = value;
    field("backend", backend)("device", device);
}

void list_fields(JobRequest& value, auto& field) {
    auto& [parent, task, result_file] = value;
    field("parent", parent)("task", task)("result_file", result_file);
}

void list_fields(ShownDifference& value, auto& field) {
    auto& [name, description, a, b, heat_map] = value;
    field("name", name)("description", description)("a", a)("b", b)("heat_map", heat_map);
}

void list_fields(Evidence& value, auto& field) {
    auto& [thumbnail, timeline, differences] = value;
    field("thumbnail", thumbnail)("timeline", timeline)("differences", differences);
}

void list_fields(CheckSummary& value, auto& field) {
    auto& [is_complete, warnings, unanalyzed, sarif, baseline_entries] = value;
    field("is_complete", is_complete)("warnings", warnings)("unanalyzed", unanalyzed);
    field("sarif", sarif)("baseline_entries", baseline_entries);
}

void list_fields(JobResult& value, auto& field) {
    auto& [outcome, message, evidence, device, seconds, check] = value;
    field("outcome", outcome)("message", message)("evidence", evidence)("device", device);
    field("seconds", seconds)("check", check);
}

/// JSON holds only UTF-8, and pictures, paths and names are any bytes. So each byte travels as the
/// character of its number.
std::string bytes_as_characters(const std::string& bytes) {
    std::string text;
    for (const unsigned char byte : bytes) {
        if (byte >= 0x80) {
            text += static_cast<char>(0xc0 | byte >> 6);
        }
        text += static_cast<char>(byte >= 0x80 ? byte & 0xbf : byte);
    }
    return text;
}

std::string characters_as_bytes(const std::string& text) {
    std::string bytes;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const auto first = static_cast<unsigned char>(text[at]);
        bytes += static_cast<char>(first >= 0x80 ? first << 6 | (text[++at] & 0x3f) : first);
    }
    return bytes;
}

struct FieldWriter {
    nlohmann::json& object;

    FieldWriter& operator()(const char* name, auto& value) {
        object[name] = encode(value);
        return *this;
    }

    template <class T> static nlohmann::json encode(T& value) {
        if constexpr (std::is_scalar_v<T>) {
            return value;
        } else {
            nlohmann::json object;
            FieldWriter writer{object};
            list_fields(value, writer);
            return object;
        }
    }

    static nlohmann::json encode(std::string& bytes) { return bytes_as_characters(bytes); }

    static nlohmann::json encode(std::filesystem::path& path) {
        return bytes_as_characters(platform::to_utf8(path));
    }

    template <class T> static nlohmann::json encode(std::optional<T>& value) {
        return value ? encode(*value) : nlohmann::json();
    }

    template <class T> static nlohmann::json encode(std::vector<T>& values) {
        nlohmann::json list = nlohmann::json::array();
        for (T& value : values) {
            list.push_back(encode(value));
        }
        return list;
    }

    static nlohmann::json encode(Task& task) {
        nlohmann::json object;
        FieldWriter writer{object};
        if (auto* probe = std::get_if<DeviceProbe>(&task)) {
            return writer("probe", *probe).object;
        }
        return writer("case", std::get<CasePlan>(task)).object;
    }
};

struct FieldReader {
    const nlohmann::json& object;

    FieldReader& operator()(const char* name, auto& value) {
        decode(object.at(name), value);
        return *this;
    }

    template <class T> static void decode(const nlohmann::json& json, T& value) {
        if constexpr (std::is_scalar_v<T>) {
            json.get_to(value);
        } else {
            FieldReader reader{json};
            list_fields(value, reader);
        }
    }

    static void decode(const nlohmann::json& json, std::string& bytes) {
        bytes = characters_as_bytes(json.get_ref<const std::string&>());
    }

    static void decode(const nlohmann::json& json, std::filesystem::path& path) {
        path = characters_as_bytes(json.get_ref<const std::string&>());
    }

    template <class T> static void decode(const nlohmann::json& json, std::optional<T>& value) {
        if (!json.is_null()) {
            decode(json, value.emplace());
        }
    }

    template <class T> static void decode(const nlohmann::json& json, std::vector<T>& values) {
        for (const nlohmann::json& element : json) {
            decode(element, values.emplace_back());
        }
    }

    static void decode(const nlohmann::json& json, Task& task) {
        if (json.contains("probe")) {
            decode(json.at("probe"), task.emplace<DeviceProbe>());
        } else {
            decode(json.at("case"), task.emplace<CasePlan>());
        }
    }
};

void write_job_file(const std::filesystem::path& file, const nlohmann::json& json) {
    if (!(std::ofstream(file, std::ios::binary) << json.dump()).flush()) {
        throw Unavailable(platform::to_utf8(file) + ": can't write: " + std::strerror(errno));
    }
}

template <class T> T read_job_file(const std::filesystem::path& file) {
    T value;
    FieldReader::decode(nlohmann::json::parse(std::ifstream(file, std::ios::binary)), value);
    return value;
}

} // namespace

void write_request(const std::filesystem::path& file, JobRequest request) {
    write_job_file(file, FieldWriter::encode(request));
}

void write_result(const std::filesystem::path& file, JobResult result) {
    write_job_file(file, FieldWriter::encode(result));
}

JobRequest read_request(const std::filesystem::path& file) {
    try {
        return read_job_file<JobRequest>(file);
    } catch (const nlohmann::json::exception& error) {
        throw BadInput(platform::to_utf8(file) + ": not a job of a suite: " + error.what());
    }
}

std::optional<JobResult> read_result(const std::filesystem::path& file) {
    try {
        return read_job_file<JobResult>(file);
    } catch (const nlohmann::json::exception&) {
        return std::nullopt;
    }
}

} // namespace barrier::replay
