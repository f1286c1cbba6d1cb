#include "replay/diff/diff.h"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <map>
#include <utility>

#include "format/error.h"
#include "format/io/trace_reader.h"
#include "platform/files.h"
#include "platform/paths.h"
#include "replay/outputs/folder.h"
#include "replay/outputs/picture_colors.h"
#include "replay/outputs/picture_files.h"
#include "replay/run/shortfalls.h"

namespace barrier::replay {
namespace {

using std::filesystem::path;
using Loaders = std::map<std::string, std::function<OutputContent()>>;

constexpr std::uint32_t longest_shown_side = 4096;

/// Keeps outputs in a file without a name, which goes away however the process ends.
class Spill {
public:
    std::function<OutputContent()> keep(OutputData output) {
        if (!file_) {
            file_.reset(platform::open_nameless_file());
        }
        const std::vector<std::uint8_t> bytes = std::move(output.bytes);
        const std::size_t size = bytes.size();
        require(file_ && std::fwrite(bytes.data(), 1, size, file_.get()) == size);
        const std::uint64_t offset = std::exchange(end_, end_ + size);
        return [this, shape = std::move(output), offset, size] {
            OutputData loaded = shape;
            loaded.bytes.resize(size);
            require(platform::seek(file_.get(), offset) &&
                    std::fread(loaded.bytes.data(), 1, size, file_.get()) == size);
            return content_of(std::move(loaded));
        };
    }

private:
    static void require(bool worked) {
        if (!worked) {
            throw Unavailable(std::string("can't use a temporary file: ") + std::strerror(errno));
        }
    }

    std::unique_ptr<std::FILE, decltype(&std::fclose)> file_{nullptr, std::fclose};
    std::uint64_t end_ = 0;
};

/// One of the two things to compare.
class Side {
public:
    explicit Side(const path& where) : path_(where) {
        if (std::filesystem::is_directory(where)) {
            list_folder();
        } else if (is_output_file(where)) {
            single_ = true;
            outputs[platform::to_utf8(where.stem())] = [content = read_output(where)] {
                return content;
            };
        } else {
            trace_.emplace(where);
        }
    }

    [[nodiscard]] bool is_single_file() const { return single_; }

    /// Replays the trace, if this is one.
    void load(const ReplayOptions& options, bool judge, DiffResult& so_far) {
        if (!trace_) {
            return;
        }
        const ReplayResult result = replay(*trace_, options, [&](OutputData output) {
            const std::string name = output.name;
            if (output.opaque) {
                opaque.insert(name);
            }
            order.emplace(name, order.size());
            offsets[name] = output.offset;
            outputs[name] = spill_.keep(std::move(output));
        });
        const std::string name = platform::to_utf8(path_);
        for (const std::string& line :
             judge ? shortfalls(name, options, result) : std::vector<std::string>()) {
            so_far.shortfalls.push_back(fmt::format("{}: {}", name, line));
        }
        for (const std::string& line : result.substitutions) {
            so_far.warnings.push_back(fmt::format("{}: {}", name, line));
        }
        trace_.reset();
        replayed = {path_, options};
    }

    Loaders outputs;
    /// Of a trace: how it was replayed, and the number of each output.
    std::optional<TraceToReplay> replayed;
    std::map<std::string, std::size_t> order;
    std::set<std::string> opaque;
    /// Where each readback starts in its buffer, if that is known.
    std::map<std::string, std::uint64_t> offsets;
    /// Of a folder: the files that its list says are no outputs.
    std::set<std::string> foreign;

private:
    void list_folder() {
        const WrittenFiles list = output_list(path_);
        for (const auto& entry : std::filesystem::directory_iterator(path_)) {
            const path& file = entry.path();
            if (!entry.is_directory() && has_output_extension(file) &&
                !platform::to_utf8(file.filename()).ends_with(".diff.png")) {
                const auto read = [file] { return read_output(file); };
                if (const std::string name = platform::to_utf8(file.filename()); list.lists(name)) {
                    offsets[platform::to_utf8(file.stem())] = list.number_of(name);
                } else if (list.is_foreign(name)) {
                    foreign.insert(platform::to_utf8(file.stem()));
                }
                if (!outputs.emplace(platform::to_utf8(file.stem()), read).second) {
                    throw BadInput(platform::to_utf8(file) +
                                   ": another output there has the same name");
                }
            }
        }
    }

    path path_;
    bool single_ = false;
    std::optional<TraceReader> trace_;
    Spill spill_;
};

/// Gives a single file the name of the other side's only output.
void pair_single(Side& side, const Side& other) {
    if (side.is_single_file() && other.outputs.size() == 1) {
        auto node = side.outputs.extract(side.outputs.begin());
        node.key() = other.outputs.begin()->first;
        side.outputs.insert(std::move(node));
    }
}

/// Against an opaque frame no alpha counts: a golden or a trace may be older than that knowledge.
OutputContent as_shown(OutputContent content, bool opaque) {
    if (auto* picture = std::get_if<Picture>(&content); picture != nullptr && opaque) {
        make_opaque(*picture);
    }
    return content;
}

std::string png_to_show(const Picture& picture) {
    return encode_png(for_display(picture, longest_shown_side));
}

OutputDiff compare_named(const std::string& name, const OutputContent& a, const OutputContent& b,
                         const DiffOptions& options, DiffResult& so_far) {
    OutputDiff result = compare(a, b, options.tolerance);
    result.name = name;
    const auto* first = std::get_if<Picture>(&a);
    const auto* second = std::get_if<Picture>(&b);
    if (result.verdict == DiffVerdict::Equal || first == nullptr || second == nullptr) {
        return result;
    }
    const auto has_score = [](const OutputDiff& each) { return each.flip.has_value(); };
    const std::size_t scored =
        std::count_if(so_far.outputs.begin(), so_far.outputs.end(), has_score);
    const bool show = !result.passes() && so_far.shown.size() < options.most_shown;
    OutputData heat_map{.name = name + ".diff"};
    if (result.verdict != DiffVerdict::Mismatched) {
        if (!options.most_scored || (!result.passes() && scored < *options.most_scored)) {
            result.flip = flip(*first, *second);
        }
        if (show || !options.heat_maps.empty()) {
            compare(a, b, options.tolerance, &heat_map);
        }
    }
    const std::optional<Picture> heat = to_picture(heat_map);
    if (show) {
        so_far.shown.push_back({name, describe(result, "the expected", "the actual"),
                                png_to_show(*first), png_to_show(*second),
                                heat ? png_to_show(*heat) : ""});
    }
    if (heat && !options.heat_maps.empty()) {
        result.heat_map = write_output(options.heat_maps, heat_map);
    }
    return result;
}

/// Equal bytes in another place are another result.
std::optional<OutputDiff> moved_readback(const std::string& name, const Side& first,
                                         const Side& second) {
    const auto a = first.offsets.find(name);
    const auto b = second.offsets.find(name);
    if (a == first.offsets.end() || b == second.offsets.end() || a->second == b->second) {
        return std::nullopt;
    }
    return OutputDiff{name, DiffVerdict::Mismatched, fmt::format("at offset {}", a->second),
                      fmt::format("at offset {}", b->second)};
}

/// Only an explanation, so a failure of its own takes nothing from the result.
void add_first_step(DiffResult& result, const Side& first, const Side& second) {
    std::size_t earliest = SIZE_MAX;
    for (const OutputDiff& output : result.outputs) {
        if (output.verdict == DiffVerdict::Different && first.replayed && second.replayed) {
            earliest = std::min(earliest, first.order.at(output.name));
        }
    }
    try {
        if (earliest != SIZE_MAX && first.replayed && second.replayed) {
            result.first_step = find_first_difference(*first.replayed, *second.replayed, earliest);
        }
    } catch (const std::runtime_error& error) {
        result.warnings.push_back(std::string("can't tell where they start to differ: ") +
                                  error.what());
    }
}

} // namespace

bool DiffResult::equal() const {
    return shortfalls.empty() &&
           std::all_of(outputs.begin(), outputs.end(), std::mem_fn(&OutputDiff::passes));
}

DiffResult diff(const path& a, const path& b, const DiffOptions& options) {
    DiffResult result;
    Side first(a);
    Side second(b);
    first.load(options.replay_a, options.judge_replays, result);
    second.load(options.replay_b, options.judge_replays, result);
    pair_single(second, first);
    pair_single(first, second);
    for (const auto& [name, load] : first.outputs) {
        const auto other = second.outputs.extract(name);
        const bool opaque = first.opaque.contains(name) || second.opaque.contains(name) ||
                            options.opaque.contains(name);
        if (!other) {
            if (!options.skip_foreign || !first.foreign.contains(name)) {
                result.outputs.push_back({name, DiffVerdict::OnlyInA});
            }
        } else if (const std::optional<OutputDiff> moved = moved_readback(name, first, second)) {
            result.outputs.push_back(*moved);
        } else {
            result.outputs.push_back(compare_named(name, as_shown(load(), opaque),
                                                   as_shown(other.mapped()(), opaque), options,
                                                   result));
        }
    }
    for (const auto& output : second.outputs) {
        result.outputs.push_back({output.first, DiffVerdict::OnlyInB});
    }
    std::sort(result.outputs.begin(), result.outputs.end(),
              [](const OutputDiff& x, const OutputDiff& y) { return x.name < y.name; });
    if (options.find_first_step) {
        add_first_step(result, first, second);
    }
    if (result.outputs.empty() && options.judge_replays) {
        result.shortfalls.emplace_back("neither side has an output, so nothing was compared");
    }
    return result;
}

} // namespace barrier::replay
