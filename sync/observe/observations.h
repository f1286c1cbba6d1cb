// What an instrumented replay saw. It names no resource, so commands that do the same to other
// resources, as in each frame of a steady program, share one record.
#pragma once

#include <array>
#include <deque>
#include <map>
#include <optional>
#include <set>

#include "format/ranges.h"
#include "format/trace.h"

namespace barrier::sync {

/// What the position of an access counts.
enum class Addressing : std::uint8_t {
    Descriptor, ///< nothing: only the descriptor is known
    Buffer,     ///< units from the start of a bound range
    Address,    ///< units in the low half of a device address, whose high half is the element
    Texel,      ///< a texel's x; the row has its y and z
    /// The same of the base mip's texel that holds a sample's coordinates. Each axis has three
    /// times its length: before the image, in it, and past it, all wrapped.
    Sample
};

/// Where a sample's level of detail is from.
enum class LevelSource : std::uint8_t {
    Base,     ///< it reads the view's first mip
    Explicit, ///< the shader gives it, and the sampler is yet to bias and clamp it
    Queried,  ///< the device said which mip it takes
    Unknown
};

/// An instruction that touches memory.
struct AccessSite {
    Addressing addressing{};
    Stage stage{};
    std::uint32_t set = 0;
    std::uint32_t binding = 0;
    /// Nothing: the shader computes it.
    std::optional<std::uint32_t> element;
    bool reads = false;
    bool writes = false;
    bool atomic = false;
    /// The bytes that it touches at position 0, and how far each position moves them.
    std::vector<Span> footprint;
    std::uint64_t unit = 0;
    LevelSource level{};
    bool gathers = false;
    /// The set, binding and element of a sampler that is not the image's own.
    std::optional<std::array<std::uint32_t, 3>> sampler;
    std::string file;
    std::uint32_t line = 0;
};

/// Those of a run of positions at which a site ran.
struct SiteMarks {
    static constexpr std::uint32_t positions = 128;
    /// A row is y, and above these bits z or the layer.
    static constexpr std::uint32_t y_bits = 18;
    /// An even level is that many quarters of a mip exactly; an odd one lies between its
    /// neighbours.
    static constexpr std::uint32_t levels_per_mip = 4;

    std::uint32_t site = 0;
    std::uint32_t element = 0;
    std::uint32_t level = 0;
    std::uint32_t row = 0;
    std::uint32_t first = 0;
    std::array<std::uint32_t, positions / 32> bits{};
    auto operator<=>(const SiteMarks&) const = default; // NOLINT(modernize-use-nullptr)

    /// Calls `visit(span)` for each run of marked positions.
    template <class F> void for_each_run(F&& visit) const {
        std::uint64_t begin = first;
        for (std::uint32_t bit = 0; bit <= positions; ++bit) {
            if (bit % 32 == 0 && bit < positions && bits[bit / 32] == UINT32_MAX) {
                bit += 31;
            } else if (bit == positions || (bits[bit / 32] >> bit % 32 & 1U) == 0) {
                const std::uint64_t end = std::uint64_t{first} + bit;
                if (begin < end) {
                    visit(Span{begin, end});
                }
                begin = end + 1;
            }
        }
    }
};

/// The shaders of a pipeline, as they were instrumented.
struct ObservedShaders {
    std::vector<AccessSite> sites;
    /// Why they were not observed. Empty if they were.
    std::string obstacle;
};

struct ShaderMarks {
    const ObservedShaders* shaders = nullptr;
    std::vector<SiteMarks> marks;                         ///< sorted
    auto operator<=>(const ShaderMarks&) const = default; // NOLINT(modernize-use-nullptr)
};

/// What a draw fetched, by number, as pairs of a first and an end.
struct Fetched {
    using Runs = std::vector<std::pair<std::uint64_t, std::uint64_t>>;
    std::uint32_t draws = 0;
    std::uint64_t input_locations = 0;
    Runs indices;
    Runs vertices;
    Runs instances;
    auto operator<=>(const Fetched&) const = default; // NOLINT(modernize-use-nullptr)
};

struct ObservedCommand {
    const ShaderMarks* shaders = nullptr;
    /// Null if it was not read back.
    const Fetched* fetched = nullptr;
};

struct Observations {
    Observations() = default;
    Observations(const Observations&) = delete;
    Observations& operator=(const Observations&) = delete;

    /// By queue and serial: one for each command that runs shaders. An edit of the barriers leaves
    /// those in their order.
    std::map<std::pair<QueueId, std::uint64_t>, std::vector<ObservedCommand>> submissions;

    std::deque<ObservedShaders> shaders;
    std::set<ShaderMarks> marks;
    std::set<Fetched> fetches;

    /// The record of any command whose shaders met this obstacle.
    const ShaderMarks* unobserved(const std::string& obstacle) {
        const ObservedShaders& blocked =
            obstacles_.try_emplace(obstacle, ObservedShaders{{}, obstacle}).first->second;
        return &*marks.insert({&blocked}).first;
    }

private:
    std::map<std::string, ObservedShaders> obstacles_;
};

} // namespace barrier::sync
